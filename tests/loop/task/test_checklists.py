"""Reading a plan, as people write and save it."""

import json

import pytest

from loopjudge.checklists import parse_checklist
from loopjudge.config.loop import Settings
from loopjudge.errors import InputError
from loopjudge.loop.read.task import read_task


def items(text, name="PLAN.md"):
    return [("x " if one.is_ticked else "") + one.text for one in parse_checklist(text, name)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- [ ] a\n* [x] b\n+ [X] c\n\n1. [ ] d\n2) [ ] e", ["a", "x b", "x c", "d", "e"]),
        ("- [ ] a\n  - [x] b\n\t\t- [ ] c", ["a", "x b", "c"]),
        ("".join(f"{'  ' * n}- [ ] {n}\n" for n in range(30)), list(map(str, range(30)))),
        ("Phase 1:\n        - [ ] a\n7. [ ] b", ["a", "b"]),
        ("> - [ ] a\n> - [x] b", ["a", "x b"]),
        ("<tasks>\n- [ ] a\n</tasks>", ["a"]),
        ("- [ ] a\r\n- [x] b\r- [ ] c", ["a", "x b", "c"]),
        ("- [ ] one\n      line\n  - detail\n\n  More.", ["one line"]),
        ("- [~] a\n- [-] b\n- [] c\n- [ ]* d\n- [\u00a0] e", list("abcde")),
        ("- [ ] a <!-- id: 7 -->", ["a"]),
        ("- [ ] [link](to) b\n- [ ] (P1) c", ["[link](to) b", "(P1) c"]),
        ("```\n- [ ] a\n```\n~~~md\n- [ ] b\n~~~", []),
        ("- [ ] a\n  ```\n  - [ ] b\n  ```", ["a"]),
        ("Write it so:\n\n    - [ ] a", []),
        ("<!--\n- [ ] a\n-->", []),
        ("- [x](http://a) b\n- [1] c\n- a [ ] b\n- [ ]\n[ ] d", []),
    ],
)
def test_markdown(text, expected):
    assert items(text) == expected


@pytest.mark.parametrize(
    ("ending", "command", "is_manual"),
    [
        ("(check: `test -f (a)`)", "test -f (a)", False),
        ("(Check:`true`).", "true", False),
        ("(check: `` echo `date` ``)", "echo `date`", False),
        ("\n  (check: `make\n  test`)", "make test", False),
        ("(check: `true`)\n  A note.", "true", False),
        ("*(Manual)*", None, True),
    ],
)
def test_an_items_ending(ending, command, is_manual):
    [entry] = parse_checklist(f"- [ ] use `it` {ending}", "PLAN.md")
    assert (entry.text, entry.command, entry.is_manual) == ("use `it`", command, is_manual)


def test_user_stories():
    stories = [{"id": "US-1", "title": "a", "passes": True}, {"id": 2, "title": "b"}]
    assert items(json.dumps({"userStories": stories}), "prd.json") == ["x US-1: a", "2: b"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "PLAN.md").write_bytes("- [x] café\r\n- [ ] b\r\n".encode(encoding))
    task = read_task(tmp_path, Settings(), None, "PLAN.md", ())
    assert ([item.text for item in task.items], task.ticked) == (["café", "b"], ["café"])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("PLAN.md", None, "does not exist"),
        ("PLAN.md", b"- do it\n", "has no items"),
        ("PLAN.md", b"\n- [ ] a (check: `true`) soon\n", "line 2: .* must end the item"),
        ("PLAN.md", b"- [ ] a (check: `grep caf\xe9 a`)\n", "line 1: has an invalid byte"),
        ("prd.json", b'{"userStories": [{"id"', "is cut off"),
        ("prd.json", b'{"stories": []}', "has no items"),
        ("prd.json", b'{"userStories": ["a"]}', "user story 1 has neither"),
        ("prd.json", b'{"userStories": [{"id": 1, "passes": "soon"}]}', ".*passes` is soon"),
    ],
)
def test_a_file_that_cannot_serve_is_refused_by_name(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"^{name}: .*{cause}"):
        read_task(tmp_path, Settings(), None, name, ())
