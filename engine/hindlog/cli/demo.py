import shlex
import shutil
import sys
import tempfile
from pathlib import Path

import click

from hindlog.archive.facade import Archive
from hindlog.cli.options import json_option
from hindlog.cli.output import bold, counted, print_json
from hindlog.cli.search import print_result
from hindlog.config import FILE_NAME
from hindlog.demo.history import write_history
from hindlog.files import write_atomically

_QUERIES = ("quokka-4471", "数据库")


@click.command()
@json_option
def demo(as_json: bool) -> None:
    """Try Hindlog on a small invented history. Your own archive is not touched.

    \b
    Example:
      hindlog demo
    """
    home = Path(tempfile.mkdtemp(prefix="hindlog-demo-"))
    write_atomically(home / FILE_NAME, "[ingest]\ndefault_roots = false\n")
    write_history(home / "sessions")
    with Archive(home) as archive:
        report = archive.ingest([home / "sessions"])
        results = {query: archive.search(query, limit=2) for query in _QUERIES}
    if as_json:
        print_json({"home": str(home), "ingest": report, "searches": results})
        return
    click.echo(f"Wrote and ingested {counted(report.sessions, 'invented session')} in {home}")
    for query, result in results.items():
        click.echo(f"\n{bold(f'$ hindlog search {query}')}")
        print_result(result)
    command = f"HINDLOG_HOME={shlex.quote(str(home))} {shlex.quote(_program())}"
    click.echo(
        "\nA shadowed hit is one that the model can no longer see. Read around one, or browse them all:\n"
    )
    click.echo(f"  {command} show {results[_QUERIES[0]].hits[0].ref}\n  {command} serve")


def _program() -> str:
    """The command as the user can type it: under `make demo` it is not on the PATH."""
    return "hindlog" if shutil.which("hindlog") else sys.argv[0]
