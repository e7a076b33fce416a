"""The snapshot of 50 files of prose."""

from benchmarks.interfaces.stage import HINDLOG, Stage, Timings
from benchmarks.measuring import run
from benchmarks.text_supply import TextSupply

FILES = 50


def list_notes(stage: Stage) -> None:
    folder, supply = stage.scratch / "notes", TextSupply(stage.seed)
    folder.mkdir(exist_ok=True)
    for number in range(FILES):
        chinese = supply.has_chinese and number % 2 == 0
        items = (f"- {supply.prose(150, chinese=chinese)}\n" for _ in range(5 + number))
        (folder / f"note-{number}.md").write_text(f"# Note {number}\n\n{''.join(items)}", "utf-8")
    run(HINDLOG, "config", "set", "snapshot.files", folder)


def time_snapshot(stage: Stage) -> Timings:
    list_notes(stage)
    yield f"snapshot, {FILES} files", stage.command("snapshot")
    yield f"snapshot, {FILES} files, total cap", stage.command("snapshot", "--total-max-bytes", 20_000)
    yield f"snapshot, {FILES} files, token cap", stage.command("snapshot", "--max-tokens", 5_000)
    yield f"search command, with {FILES} notes listed", stage.search_seconds()
    run(HINDLOG, "config", "reset", "snapshot.files")
