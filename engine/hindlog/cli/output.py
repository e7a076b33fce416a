"""Printing. Whatever came from a log passes through `inert` on its way to a terminal."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any

import click

from hindlog.plain import as_json
from hindlog.text.terminal import inert, inert_line

_SURFACE_COLOURS = {"current": "green", "shadowed": "yellow", "log-only": "blue", "unknown": "red"}
_COLUMN_WIDTH = 14  # With less for each, a row is printed as a block of lines.


def print_json(value: Any) -> None:
    click.echo(as_json(value))


def note(text: str) -> None:
    click.echo(inert(text), err=True)


def dim(text: str) -> str:
    return click.style(inert_line(text), dim=True)


def bold(text: str) -> str:
    return click.style(inert_line(text), bold=True)


def badge(surface: str) -> str:
    return click.style(f"[{surface}]", fg=_SURFACE_COLOURS[surface], bold=True)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A table that fits a terminal, or tab-separated lines for a pipe."""
    cells = ([inert_line("" if cell is None else str(cell)) for cell in row] for row in rows)
    if not sys.stdout.isatty():
        click.echo("\n".join("\t".join(row) for row in (list(map(inert_line, columns)), *cells)))
        return
    import shutil

    if shutil.get_terminal_size().columns < _COLUMN_WIDTH * len(columns):
        for row in cells:
            click.echo(
                "".join(f"{dim(name)} {cell}\n" for name, cell in zip(columns, row, strict=True) if cell)
            )
        return
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(
        *(Column(Text(inert_line(name)), overflow="fold") for name in columns), box=None, pad_edge=False
    )
    for row in cells:
        table.add_row(*map(Text, row))
    Console().print(table)
