import click

from hindlog.cli.opening import fresh_archive
from hindlog.cli.options import json_option
from hindlog.cli.output import print_json
from hindlog.doctor import run_checks
from hindlog.paths import hindlog_home
from hindlog.text.terminal import inert_line


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check the installation, and list every log that is not fully indexed.

    \b
    Example:
      hindlog doctor
    """
    from hindlog.integrations.setup.agents import wiring_checks

    checks = [*run_checks(hindlog_home(), catch_up=_catch_up), *wiring_checks(hindlog_home())]
    passed = all(check.ok for check in checks)
    if as_json:
        print_json({"ok": passed, "checks": checks})
    else:
        for check in checks:
            verdict = (
                click.style("PASS", fg="green") if check.ok else click.style("FAIL", fg="red", bold=True)
            )
            click.echo(f"{verdict} {check.name}: {inert_line(check.detail)}")
            for line in (*check.items, *([check.remedy] if check.remedy else [])):
                click.echo(f"     {inert_line(line)}")
    if not passed:
        raise click.exceptions.Exit(1)


def _catch_up() -> None:
    with fresh_archive():
        pass
