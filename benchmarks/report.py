"""One run's figures, and their Markdown table."""

from dataclasses import dataclass, field

from benchmarks.corpus import MEGABYTE
from benchmarks.measures import SESSIONS_INDEXED, Figure

BASELINE = "hindlog"


@dataclass
class Report:
    machine: str
    sessions: int
    line_bytes: int
    large_log_megabytes: float
    python_start_seconds: float
    figures: dict[str, list[Figure]] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)

    def markdown(self) -> str:
        rows: dict[str, dict[str, Figure]] = {}
        for contender, figures in self.figures.items():
            for figure in figures:
                rows.setdefault(figure.name, {})[contender] = figure
        table = [
            ["", *self.figures],
            ["---", *["---:"] * len(self.figures)],
            *([name, *(_cell(row, contender) for contender in self.figures)] for name, row in rows.items()),
        ]
        large_log = f" The large log has {self.large_log_megabytes:g} MB." if self.large_log_megabytes else ""
        return "\n".join(
            [
                f"{_format(self.line_bytes, 'bytes')} of log lines in {self.sessions:,} sessions.{large_log}",
                f"{self.machine}.\n",
                *(f"| {' | '.join(cells)} |" for cells in table),
                "\nIn brackets: the figure divided by Hindlog's.",
                f"Python starts with click and sqlite3 in {_format(self.python_start_seconds, 'seconds')}.",
                *(f"\n{contender}: {note}" for contender, note in self.notes.items()),
                *(
                    f"\nWarning: {contender} made {figure.value:,} sessions of {self.sessions:,} logs."
                    for contender, figure in rows.get(SESSIONS_INDEXED, {}).items()
                    if figure.value < self.sessions
                ),
                *(f"\nFailed: {failure}" for failure in self.failures),
            ]
        )


def _cell(row: dict[str, Figure], contender: str) -> str:
    figure, baseline = row.get(contender), row.get(BASELINE)
    if not figure:
        return ""
    text = _format(figure.value, figure.unit)
    if contender == BASELINE or figure.unit in ("share", "count") or not (baseline and baseline.value):
        return text
    return f"{text} ({figure.value / baseline.value:,.2f}×)"


def _format(value: float, unit: str) -> str:
    if unit == "share":
        return f"{value:.0%}"
    if unit == "count":
        return f"{value:,}"
    if unit == "bytes":
        return f"{value / MEGABYTE:,.1f} MB"
    return f"{value:,.2f} s" if value >= 1 else f"{value * 1000:.1f} ms"
