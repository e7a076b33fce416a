from contextlib import suppress

import click

from hindlog.archive.facade import Archive
from hindlog.errors import StorageError
from hindlog.memory.facade import Steward


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: any free port.")
@click.option("--open/--no-open", "open_browser", default=True, help="Open a browser on it. Default: yes.")
def serve(port: int, open_browser: bool) -> None:
    """Browse the archive, read-only and from this machine only. New logs are read as they are written.

    \b
    Example:
      hindlog serve --port 8001
    """
    from hindlog.web.server import listen, run

    with suppress(KeyboardInterrupt), listen(port) as listener, Archive() as archive:
        archive.catch_up()
        with suppress(StorageError):  # The memory pages say what is wrong; the others need no steward.
            Steward().close()  # Creates steward.db, which no page may do.
        with archive.mirror.watched_in_background():
            run(archive.path, listener, _announce, open_browser)


def _announce(link: str) -> None:
    click.echo(f"Open {link} (Ctrl-C stops the server)")
