import difflib

import click

from hindlog.cli.options import json_option, yes_option
from hindlog.cli.output import counted, print_json
from hindlog.integrations.setup.plans import Edit, Options
from hindlog.paths import hindlog_home
from hindlog.text.terminal import inert
from hindlog.vocabulary import WIRED_AGENTS

_COLOURS = {"+": "green", "-": "red"}


@click.command()
@click.argument("agent", type=click.Choice(WIRED_AGENTS))
@click.option("--profile", metavar="NAME", help="DSH: only this profile. Default: all.")
@click.option(
    "--preset", type=click.Choice(["roleplay"]), help="DSH: make this preset, and change nothing else."
)
@click.option(
    "--import", "imports", is_flag=True, help="DSH: take over dsh-memory-steward's and -snapshot's state."
)
@click.option("--remove", is_flag=True, help="Take Hindlog out again.")
@click.option("--dry-run", is_flag=True, help="Only show the change.")
@yes_option
@json_option
def setup(
    agent: str,
    profile: str | None,
    preset: str | None,
    imports: bool,
    remove: bool,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Give an agent the recall tools, your notes, and a card of what each compaction lost.

    \b
    Example:
      hindlog setup dsh
    """
    from hindlog.integrations.setup.agents import Setup

    if agent != "dsh" and (profile or preset):
        raise click.UsageError("--profile and --preset are for dsh.")
    may_import = agent == "dsh" and not (preset or remove)
    if imports and not may_import:
        raise click.UsageError("--import is for dsh, without --preset or --remove.")
    job = Setup(hindlog_home(), Options(agent, profile, preset))
    plan, backups = job.plan(remove), None
    if not (as_json and (yes or dry_run)):
        for edit in plan.edits:
            for line in _diff(edit):
                click.secho(inert(line), fg=_COLOURS.get(line[0]), err=as_json)
    if plan.edits and not (dry_run or yes):
        click.confirm(f"Change {counted(len(plan.edits), 'file')}?", abort=True, err=True)
    if not dry_run:
        backups = job.apply(plan)
    if may_import:
        plan.notes.extend(_offer_import(profile, imports, dry_run, yes))
    if as_json:
        changes = [{"path": str(edit.path), "diff": "\n".join(_diff(edit))} for edit in plan.edits]
        print_json(
            {
                "changes": changes,
                "applied": not dry_run,
                "backups": backups and str(backups),
                "notes": plan.notes,
            }
        )
        return
    if not plan.edits:
        click.echo("Nothing to change.")
    elif not dry_run:
        click.echo(
            f"Changed {counted(len(plan.edits), 'file')}."
            + (f" The old ones are in {backups}." if backups else "")
        )
    for line in plan.notes:
        click.echo(inert(line))


def _offer_import(profile: str | None, wanted: bool, dry_run: bool, yes: bool) -> list[str]:
    """`--yes` answers this second question only together with `--import`."""
    from hindlog.integrations.dsh import predecessors

    plugins = predecessors.installed(profile)
    items = predecessors.importable(hindlog_home(), plugins) if plugins or wanted else []
    if not items:
        return ["There is nothing to import."] * wanted
    if dry_run or (yes and not wanted):
        return [*(f"Can import {item.description}" for item in items), "To do so, run setup with --import."]
    if not yes:
        for item in items:
            click.echo(inert(f"  {item.description}"), err=True)
        if not click.confirm("Import these from dsh-memory-steward and dsh-memory-snapshot?", err=True):
            return []
    return predecessors.take_all(items)


def _diff(edit: Edit) -> list[str]:
    """An agent's settings hold keys, so the lines are masked."""
    from hindlog.text.redaction import redact

    before, after = ((text or "").splitlines() for text in (edit.before, edit.after))
    if edit.path.suffix in (".md", ".mjs") and None in (edit.before, edit.after):
        return [f"+ create {edit.path}" if edit.before is None else f"- delete {edit.path}"]
    return [
        redact(line)
        for line in difflib.unified_diff(before, after, str(edit.path), str(edit.path), n=1, lineterm="")
    ]
