"""The interactive queue: the pending proposals above, and the diff of the one at the cursor below."""

import sys
from functools import cache, partial

import click
from rich.console import Console
from rich.text import Text

from hindlog.cli.memory.deciding import outcome_line, report
from hindlog.cli.memory.diffs import review_lines
from hindlog.cli.memory.options import with_steward
from hindlog.cli.options import reveal_option
from hindlog.cli.output import note
from hindlog.errors import InputError
from hindlog.memory.facade import Steward
from hindlog.memory.queue import Outcome
from hindlog.memory.review import Listed, listed
from hindlog.text.terminal import inert_line

_HELP = "j/k:move space:select A:all i:invert f/b:scroll a:approve r:reject q:quit"
# What terminals, and then Windows's console, send for the arrows, the page keys and Escape.
_ALIASES = {
    **dict.fromkeys(("\x1b[A", "\x1bOA", "\xe0H", "\x00H"), "k"),
    **dict.fromkeys(("\x1b[B", "\x1bOB", "\xe0P", "\x00P"), "j"),
    **dict.fromkeys(("\x1b[5~", "\xe0I", "\x00I"), "b"),
    **dict.fromkeys(("\x1b[6~", "\xe0Q", "\x00Q"), "f"),
    "\x1b": "q",
}


@click.command()
@reveal_option
@with_steward
def review(steward: Steward, reveal: bool) -> None:
    """Go through the pending proposals with their diffs, and approve or reject them.

    \b
    Keys:
      j k, arrows      move            space  select
      f b, page keys   scroll the diff A, i   select all, invert
      a, r             approve or reject the selected ones, or else
                       the one at the cursor; y confirms
      q                quit

    \b
    Example:
      hindlog memory review
    """
    console = Console()
    if not (sys.stdin.isatty() and sys.stdout.isatty()) or console.is_dumb_terminal:
        raise InputError(
            "`review` needs a terminal. Use `hindlog memory list`, `show` and `approve` instead."
        )
    queue = _Queue(steward, console, reveal)
    queue.run()
    if not queue.rows:
        note("No proposal is pending.")
    report(queue.outcomes, as_json=False)


class _Queue:
    def __init__(self, steward: Steward, console: Console, reveal: bool) -> None:
        self._steward, self._console = steward, console
        self._review = cache(partial(steward.review, reveal=reveal))
        self.rows: list[Listed] = []
        self.outcomes: list[Outcome] = []
        self._selected: set[str] = set()
        self._cursor = self._scroll = 0
        self._page = 1
        self._message = ""
        self._load()

    def run(self) -> None:
        with self._console.screen() as self._screen:
            while self.rows and (key := self._ask(_HELP)) != "q":
                self._message = ""
                self._press(key)

    def _load(self) -> None:
        self.rows = [listed(each) for each in reversed(self._steward.proposals("pending"))]
        self._review.cache_clear()
        self._selected.clear()
        self._move(0)

    def _move(self, step: int) -> None:
        self._cursor, self._scroll = max(0, min(self._cursor + step, len(self.rows) - 1)), 0

    def _press(self, key: str) -> None:
        everything = {row.id for row in self.rows}
        match key:
            case "j" | "k":
                self._move(1 if key == "j" else -1)
            case "f" | "b":
                self._scroll += self._page if key == "f" else -self._page
            case " ":
                self._selected ^= {self.rows[self._cursor].id}
            case "A":
                self._selected = set() if self._selected == everything else everything
            case "i":
                self._selected ^= everything
            case "a" | "r":
                self._decide(approves=key == "a")

    def _decide(self, approves: bool) -> None:
        ids = [row.id for row in self.rows if row.id in self._selected] or [self.rows[self._cursor].id]
        named = ", ".join(ids) if len(ids) <= 4 else f"the {len(ids)} selected"
        if self._ask(f"{'Approve' if approves else 'Reject'} {named}? y/N") not in ("y", "Y"):
            return
        outcomes = (self._steward.approve if approves else self._steward.reject)(*ids)
        self.outcomes += outcomes
        failed = [each for each in outcomes if not each.ok]
        self._message = f"{len(outcomes) - len(failed)} {'applied' if approves else 'rejected'}."
        if failed:
            self._message += f" {len(failed)} not. {outcome_line(failed[0])}"
        self._load()

    def _ask(self, prompt: str) -> str:
        head = self._list()
        foot = [*self._wrapped(Text(self._message, "yellow"))[:2]] if self._message else []
        foot += self._wrapped(Text(prompt, "bold"))
        self._page = max(1, self._console.height - len(head) - len(foot) - 2)
        lines = self._wrapped(
            Text.from_ansi("\n".join(review_lines(self._review(self.rows[self._cursor].id))))
        )
        self._scroll = max(0, min(self._scroll, len(lines) - self._page))
        body = lines[self._scroll : self._scroll + self._page]
        below = len(lines) - self._scroll - len(body)
        body += [Text()] * (self._page - len(body))
        top = self._rule(f"{self._cursor + 1}/{len(self.rows)}, {len(self._selected)} selected")
        bottom = self._rule(f"{below} more lines: f" if below else "")
        self._screen.update(Text("\n").join([*head, top, *body, bottom, *foot]))
        key = click.getchar()
        return _ALIASES.get(key, key)

    def _list(self) -> list[Text]:
        height = max(1, self._console.height // 4)
        first = max(0, min(self._cursor - height // 2, len(self.rows) - height))
        lines = []
        for number, row in enumerate(self.rows[first : first + height], first):
            is_current = number == self._cursor
            marks = f"{'>' if is_current else ' '}[{'x' if row.id in self._selected else ' '}]"
            line = Text(f"{marks} {row.id} {inert_line(row.summary)}", "reverse" if is_current else "")
            line.truncate(self._console.width, overflow="ellipsis")
            lines.append(line)
        return lines

    def _rule(self, title: str) -> Text:
        width = self._console.width
        return Text((f"── {title} " if title else "").ljust(width, "─")[:width], "dim")

    def _wrapped(self, text: Text) -> list[Text]:
        return list(text.wrap(self._console, self._console.width))
