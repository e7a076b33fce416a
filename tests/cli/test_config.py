import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest
from click.testing import CliRunner

from hindlog.cli import main
from hindlog.config import About, Section, load_settings, setting
from hindlog.config_editing import ConfigFile
from hindlog.errors import InputError
from hindlog.paths import hindlog_home
from tests.helpers import chat, dsh_root, run, run_json

ROOTS, EXCLUDED = "ingest.default_roots", "ingest.exclude_projects"


@dataclass
class Sample(Section):
    budget: int = setting(5, About("A number.", minimum=1, maximum=9))
    mode: str = setting("a", About("A choice.", choices=("a", "b")))
    token: str = setting("", About("A key.", secret=True))


def written(text):
    hindlog_home().mkdir(exist_ok=True)
    path = hindlog_home() / "config.toml"
    path.write_bytes(text.encode())
    return path


def test_set_get_and_reset_keep_comments(tmp_path, monkeypatch):
    path = written("\ufeff# mine\r\n[ingest]\r\ndefault_roots = true # why")
    monkeypatch.chdir(tmp_path)
    CliRunner().invoke(main, ["config", "set", ROOTS, "-"], input="false\n")
    assert run("config", "get", ROOTS).stdout == "false\n"
    for words in (["a", "b"], ['["a", "b"]']):
        assert run_json("config", "set", EXCLUDED, *words)["value"] == [
            str(tmp_path / "a"),
            str(tmp_path / "b"),
        ]
    assert "# why" in path.read_text()
    assert os.name == "nt" or path.stat().st_mode & 0o777 == 0o600
    run("config", "reset")
    assert all(each["value"] == each["default"] for each in run_json("config")["settings"])
    assert "# mine" in path.read_text()


@pytest.mark.parametrize("text", ["[ingest", "ingest = 3", "[ingest]\nexclude_projects = ['relative']"])
def test_a_damaged_file_is_never_overwritten(text):
    path = written(text)
    for command in (["show"], ["set", ROOTS, "false"], ["reset"]):
        assert str(path) in run("config", *command, status=1).stderr
    assert path.read_text() == text


def test_invalid_keys_are_mended_one_by_one():
    written("[ingest]\ndefault_roots = 'x'\ntypo = 1\n")
    run("config", "reset", "ingest.typo")
    assert run_json("config", "set", ROOTS, "no")["value"] is False


@pytest.mark.parametrize(
    "words",
    [("budget", "0"), ("budget", "10"), ("budget", "s3cret"), ("mode", "s3cret"), ("token=s3cret", "x")],
)
def test_a_bad_value_is_refused_without_being_repeated(words):
    file = ConfigFile(hindlog_home(), Sample)
    with pytest.raises(InputError) as caught:
        file.set(words[0], words[1:])
    assert "s3cret" not in str(caught.value) and not file.path.exists()


def test_writers_at_once_lose_nothing_and_a_secret_stays_hidden():
    file = ConfigFile(hindlog_home(), Sample)
    with ThreadPoolExecutor() as pool:
        list(pool.map(file.set, ["budget", "mode", "token"], [["7"], ["b"], ["s3cret"]]))
    assert [shown.value for shown in file.show()] == [7, "b", "(hidden)"]


def test_an_unchanged_file_loads_without_heavy_imports():
    load_settings(written("[ingest]\ndefault_roots = false").parent)
    code = (
        "import sys; from hindlog import config, paths; config.load_settings(paths.hindlog_home());"
        "assert not {'pydantic', 'tomlkit'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_excluding_a_project_works_both_ways(archive, tmp_path):
    project = str(tmp_path / "private")
    run("config", "set", EXCLUDED, project)
    chat("hidden", "hello", cwd=project).save(dsh_root())
    archive.ingest()
    assert archive.sessions() == []
    run("config", "reset", EXCLUDED)
    archive.ingest()
    assert [session.id for session in archive.sessions()] == ["hidden"]
