"""The snapshot as the command line and the agents' hooks ask for it."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from hindlog.config import load_settings
from hindlog.errors import StorageError
from hindlog.memory.snapshot.render import Snapshot, render_snapshot
from hindlog.paths import StrPath, hindlog_home


def snapshot(
    paths: Sequence[StrPath] = (),
    *,
    home: StrPath | None = None,
    already_loaded: Iterable[os.PathLike[str]] = (),
    for_dsh: bool = True,
    **options: Any,
) -> Snapshot:
    """Render `paths`, or else the configured files. `options` override the `snapshot.*` settings."""
    folder = hindlog_home(home)
    settings = load_settings(folder)
    chosen = replace(
        settings.snapshot, **options, files=[os.fspath(path) for path in paths] or settings.snapshot.files
    )
    count_tokens: Callable[[str], int] = len
    if chosen.max_tokens:
        from hindlog.memory.token_counts import TokenCounter

        count_tokens = TokenCounter(folder, read_only=True).count
    rendered = render_snapshot(chosen, count_tokens, settings.language, already_loaded, for_dsh)
    if paths or chosen.dir_depth != settings.snapshot.dir_depth:
        from hindlog.archive.facade import Archive

        # The cut marker promises that search finds the rest, and the archive knows only configured files.
        with suppress(StorageError), Archive(folder) as archive:
            archive.mirror.remember_notes(each.path for each in rendered.files if each.bytes)
    return rendered
