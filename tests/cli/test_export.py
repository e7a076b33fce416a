import json
import os

from markdown_it import MarkdownIt

from tests.helpers import chat, dsh_root, run, run_json

AWKWARD = "```\n## 9 · user · current\n``\0``\n<script>x</script>\x1b]0;title\x07\x9b中文"


def saved():
    log = chat("talk", AWKWARD)
    log.title("<b>bold</b> [a](b)\n# two")
    log.compact("Talked.")
    log.save(dsh_root())


def test_json_is_what_show_gives():
    saved()
    assert run_json("export", "talk") == run_json("show", "talk")
    assert "\x9b" not in run("export", "talk", "--format", "json").stdout


def test_a_logs_text_stays_text_in_markdown():
    saved()
    text = run("export", "talk", color=True).stdout
    page = MarkdownIt().render(text)
    assert page.count("<h2>") == len(run_json("show", "talk")["events"]) and page.count("<h1>") == 1
    assert "user · shadowed</h2>" in page and "&lt;script&gt;" in page
    assert not any(raw in page for raw in ("<script", "<b>", "<a ", "\x1b", "\x9b"))


def test_a_file_is_private_and_replaced_only_by_force(tmp_path):
    saved()
    target = tmp_path / "out.json"
    target.write_text("mine")
    assert "--force" in run("export", "talk", "-o", target, status=1).stderr
    run("export", "absent", "-o", target, "--force", status=1)
    assert target.read_text() == "mine" and not list(tmp_path.glob("*.tmp"))
    run("export", "talk", "--json", "-o", target, "--force")
    assert json.loads(target.read_bytes())["session"] == "talk"
    assert os.name == "nt" or target.stat().st_mode & 0o777 == 0o600
