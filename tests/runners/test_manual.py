import re
from pathlib import Path

from loopjudge.runners import scan
from loopjudge.runners.formats import SIGNS
from loopjudge.runners.read import parse_log
from tests.runners.captured import text_of
from tests.support import loopjudge

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/reference/runners.md").read_text(encoding="utf-8")


def test_every_runner_is_listed():
    listed = re.findall(r"`([\w-]+)`", " ".join(re.findall(r"(?m)^\| ([^|]+)", PAGE)))
    assert set(SIGNS) <= set(listed)


def test_the_command_prints_what_the_page_shows():
    command, shown = re.search(r"(?s)\$ loopjudge (.*?)\n(.*?)```", PAGE).groups()
    assert loopjudge(*command.split(), cwd=ROOT).stdout == shown


def test_the_example_reads_a_real_log(monkeypatch):
    module = {}
    exec(re.search(r"(?s)```python\n(.*?)```", PAGE)[1], module)
    monkeypatch.setattr(scan, "SIGNS", {"jasmine": ("Started", "spec, ", "specs, ")})
    monkeypatch.setattr(scan, "load", lambda _: module["FORMAT"])
    assert parse_log(text_of("jasmine/hook.txt")).failed_tests == ["store c"]
    assert parse_log(text_of("jasmine/focus.txt")).outcome == "green"
