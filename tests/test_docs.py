"""The manual and the product agree."""

import re
import shlex
import tempfile
from pathlib import Path

import click
import pytest

from hindlog.cli import main
from hindlog.config import Settings, entries
from hindlog.demo.history import write_history
from tests.helpers import dsh_root, run

ROOT = Path(__file__).parents[1]
READMES = [ROOT / "README.md", ROOT / "README.zh.md"]
PAGES = [*READMES, *sorted(ROOT.glob("docs/*.md"))]
MANUAL = " ".join(" ".join(page.read_text("utf-8") for page in PAGES).split())


def commands(group=main, above=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield (*above, name)
        if isinstance(command, click.Group):
            yield from commands(command, (*above, name))


@pytest.mark.parametrize("words", list(commands()), ids=" ".join)
def test_every_command_is_in_the_manual_and_its_help_has_an_example(words):
    assert f"hindlog {' '.join(words)}" in MANUAL
    assert re.search(r"Examples?:\n.*hindlog ", run(*words, "--help").stdout, re.DOTALL)


def test_every_setting_is_in_the_manual():
    listed = re.findall(r"(?m)^\| `([\w.]+)` \|", (ROOT / "docs/configuration.md").read_text("utf-8"))
    assert sorted(listed) == sorted(entry.key for entry in entries(Settings()))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize("readme", READMES, ids=lambda page: page.name)
def test_the_readmes_commands_run(readme, monkeypatch, tmp_path):
    write_history(dsh_root())
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    lines = re.findall(r"(?m)^hindlog (.*)", readme.read_text("utf-8"))
    assert len(lines) > 5
    for words in (shlex.split(line, comments=True) for line in lines):
        # The server has tests of its own, and would not end; setup would ask.
        output = run(*words, *{"serve": ["--help"], "setup": ["--yes"]}.get(words[0], [])).stdout
        assert output.strip() and "No hits" not in output, words


def test_the_readme_shows_what_the_search_prints():
    write_history(dsh_root())
    shown = re.search(r"```text\n(.*?)```", READMES[0].read_text("utf-8"), re.DOTALL)[1]

    def timeless(text):
        return re.sub(r"\.\w{4} |\d{4}-\d\d-\d\d \d\d:\d\d", "", text)

    assert timeless(run("search", "quokka-4471").stdout) == timeless(shown)
