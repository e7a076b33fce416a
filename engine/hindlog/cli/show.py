import click

from hindlog.archive.reading import Event
from hindlog.cli.opening import fresh_archive
from hindlog.cli.options import COUNT, json_option, reveal_option
from hindlog.cli.output import badge, bold, dim, note, print_json
from hindlog.text.terminal import inert
from hindlog.text.times import local_time

_FOLDED_KINDS = ("system", "injected")
_FOLDED_CHARACTERS = 200


@click.command()
@click.argument("reference", metavar="SESSION[:SEQ]")
@click.option(
    "--around", type=COUNT, default=3, show_default=True, metavar="N", help="Events on each side of SEQ."
)
@click.option("--summaries", is_flag=True, help="Only the summaries that compaction wrote.")
@click.option("--full", is_flag=True, help="Do not shorten system and injected text.")
@reveal_option
@json_option
def show(reference: str, around: int, summaries: bool, full: bool, reveal: bool, as_json: bool) -> None:
    """Read a session, or the events around one that search found.

    \b
    Example:
      hindlog show 3f9a1c2e:41
    """
    with fresh_archive() as archive:
        transcript = archive.show(reference, around=around, summaries=summaries, reveal=reveal)
    if as_json:
        print_json(transcript)
        return
    if transcript.notice:
        note(transcript.notice)
    about = transcript.about
    facts = [about.agent, about.id, about.project, about.parent and f"{about.relation} of {about.parent}"]
    click.echo(f"{bold(about.title)}\n{dim(' · '.join(filter(None, facts)))}")
    if about.log_gone:
        click.echo(dim("Its log is gone; this is the archive's copy."))
    for event in transcript.events:
        is_focus = event.seq == transcript.focus
        click.echo(f"\n{'▶ ' if is_focus else ''}{_heading(event)}\n{event_text(event, full or is_focus)}")


def _heading(event: Event) -> str:
    facts = [
        event.caption or event.role or event.type,
        local_time(event.time),
        event.inherited and "inherited",
        event.reason,
    ]
    if event.replaced_by is not None:
        facts.append(f"replaced by {event.replaced_by}")
    return f"{badge(event.surface)} {inert(event.ref)}  {dim(' · '.join(fact for fact in facts if fact))}"


def event_text(event: Event, full: bool) -> str:
    """Indented, so that no line of a log can pass for a heading."""
    blocks = []
    for part in event.parts:
        text = part.text
        if not full and part.kind in _FOLDED_KINDS and len(text) > _FOLDED_CHARACTERS:
            text = f"{text[:_FOLDED_CHARACTERS]}… ({len(text):,} characters; --full shows all)"
        blocks.append(f"  {dim(part.kind + ':')} " + inert(text).replace("\n", "\n  "))
    return "\n".join(blocks)
