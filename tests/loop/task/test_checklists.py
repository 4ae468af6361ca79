"""Reading a plan, as people write and save it."""

import json

import pytest

from loopjudge.checklists.formats import parse_checklist
from loopjudge.config.loop import Settings
from loopjudge.errors import InputError
from loopjudge.loop.read.task import read_task, read_ticks


def items(text, name="PLAN.md"):
    entries = [entry for entry in parse_checklist(text, name) if not entry.is_decoration]
    return [entry.fault or ("x " if entry.is_ticked else "") + entry.text for entry in entries]


def pinned(root, name, content, **task):
    path = root / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return read_task(root, Settings(task=task), None, name, ())


def ids(task):
    return [("x " if item.was_ticked else "") + item.id for item in task.items]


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
        ("<!--\n- [ ] a\n-->", []),
        ("- [x](http://a) b\n- [1] c\n- [P] d\n- [ ]", []),
        ("-[ ] a\n*[x]b\n1.[ ] c\n\n[ ] d\n[x] e", ["a", "x b", "c", "d", "x e"]),
        ("### [ ] a\n## 2. [x] b\n### Step 3: [ ] c", ["a", "x b", "Step 3: c"]),
        ("- [  ] a\n- [ x] b\n- [✓] c\n- [⏭️] d\n- \\[ \\] e", ["a", "x b", "x c", "d", "e"]),
        ("- **[ ]** a\n- [x]: b\n- [ ](P1) c\n- [x][US1] d", ["a", "x b", "(P1) c", "x [US1] d"]),
        ("- ☐ a\n- ☑ b\n- ✅ [ ] c\n- [TODO] d\n- [Done] e", ["a", "x b", "✅ c", "d", "x e"]),
        ("- a [ ]\n- b [x]\n- T1 [ ] c", ["a", "x b", "T1 c"]),
        ("| Task | Done |\n|---|---|\n| a | [ ] |\n| b | [x] |", ["a", "x b"]),
        ('<input type="checkbox"> a\n<input type="checkbox" checked> b', ["a", "x b"]),
        ("## Later\n\n\t- [ ] a\n\t- [x] b", ["a", "x b"]),
        ("- [ ]\n  a", ["a"]),
        ("\x1b[32m- [x] a\x1b[0m", ["x a"]),
        ("- [ ]**a** b", ["**a** b"]),
        ("Turn [ ] into [x].\n\n[ ] = open\n\n- `[ ]` open\n- **- [ ]**: a box", []),
        ("- returns string[] or []\n\n[]byte is a[x]\n\n- ✅ fast", []),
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


@pytest.mark.parametrize("item", ["[manual] a", "(Manual) a", "a (manual: ask first) today"])
def test_manual_anywhere_in_an_item(item):
    assert parse_checklist(f"- [ ] {item}", "PLAN.md")[0].is_manual


@pytest.mark.parametrize(
    ("text", "required"),
    [
        ("- [ ] a\n  - [ ]* b\n    - [ ] c\n  - [ ] d\n- [x]* e\n- [ ] f", "adf"),
        ("## Optional\n- [ ] a\n### More\nText.\n- [ ] b\n## Last\n- [ ] c", "c"),
        ("## 5. Polish (optional)\n- [ ] a\n## Optional extras\n- [ ] b\n# End\n- [ ] c", "c"),
        ("**Optional:**\n- [ ] a\n\n**Required:**\n- [ ] b", "b"),
        ("## Optional chaining\n- [ ] a\n## Add optional tags\n- [ ] b", "ab"),
        ("## Non-optional\n- [ ] a\n- [ ] (Optional) b", "a"),
    ],
)
def test_optional_items_are_not_pinned(tmp_path, text, required):
    assert ids(pinned(tmp_path, "PLAN.md", text)) == list(required)


def test_an_optional_item_does_not_answer_for_a_required_one(tmp_path):
    task = pinned(tmp_path, "PLAN.md", "- [x]* test it\n- [ ] test it")
    assert read_ticks(tmp_path, task) == ({"test it": False}, None)


def test_an_emoji_ticks_an_empty_square(tmp_path):
    task = pinned(tmp_path, "PLAN.md", "- ⬜ a\n- ⬜ b")
    (tmp_path / "PLAN.md").write_text("- ✅ a\n- ⬜ b", encoding="utf-8")
    assert read_ticks(tmp_path, task) == ({"a": True, "b": False}, None)


STORIES = [{"id": "US-1", "title": "a", "passes": True}, {"id": 2, "title": "b"}]


@pytest.mark.parametrize(
    "document",
    [
        {"userStories": STORIES},
        {"user_stories": STORIES, "features": [{"name": "prose"}], "risks": [{"status": "open"}]},
        {"phases": [{"id": "P", "stories": STORIES[:1]}], "bugs": [STORIES[1] | {"Passes": "no"}]},
        STORIES,
        [
            {"id": "US-1", "description": "a", "complete": True},
            {"id": 2, "name": "b", "complete": False},
        ],
        {
            "features": [
                {"id": "US-1", "name": "a", "status": "Passing", "completed": "2026-01-02"},
                {"id": 2, "name": "b", "status": "nearly"},
            ]
        },
    ],
)
def test_stories_and_features(document):
    assert items(json.dumps(document), "plan.json") == ["x US-1: a", "2: b"]


def task_of(id, status, *subtasks):
    return {"id": id, "title": "t", "status": status, "subtasks": subtasks}


TASKS = [
    task_of(1.0, "done", task_of(1, "Done."), task_of(2, "pending")),
    task_of(2, "review", task_of(1, "pending"), task_of(2, "cancelled")),
    task_of(3, "deferred", task_of(1, "pending")),
]
TAGGED = {"master": {"tasks": TASKS, "metadata": {}}, "New-UI": {"tasks": [task_of(1, "pending")]}}
TASKMASTER = ".taskmaster/tasks/tasks.json"


@pytest.mark.parametrize(
    ("document", "tag", "expected"),
    [
        ({"tasks": TASKS}, None, ["x 1", "x 1.1", "2", "2.1"]),
        (TAGGED, "master", ["x 1", "x 1.1", "2", "2.1"]),
        (TAGGED, "New-UI", ["New-UI/1"]),
        (TAGGED, None, ["x 1", "x 1.1", "2", "2.1", "New-UI/1"]),
    ],
)
def test_taskmaster(tmp_path, document, tag, expected):
    (tmp_path / ".taskmaster").mkdir()
    (tmp_path / ".taskmaster/state.json").write_text(json.dumps({"currentTag": tag}))
    assert ids(pinned(tmp_path, TASKMASTER, document)) == expected


def test_cancelling_a_task_during_the_run_does_not_meet_it(tmp_path):
    task = pinned(tmp_path, TASKMASTER, {"tasks": [task_of(1, "pending")]})
    pinned(tmp_path, TASKMASTER, {"master": {"tasks": [task_of("1", "cancelled")]}})
    assert read_ticks(tmp_path, task) == ({"1": False}, None)


def test_beads(tmp_path):
    def issue(id, **fields):
        return {"id": id, "title": "t\u2028", "issue_type": "task"} | fields

    lines = [
        issue("a", status="closed"),
        issue("b", status="blocked"),
        issue("c"),
        issue("d", status="tombstone"),
        issue("e", status="deferred"),
        issue("f", status="open", issue_type="message"),
        {"_type": "memory", "key": "k", "value": "v"},
    ]
    text = "".join(json.dumps(line, ensure_ascii=False) + "\r\n" for line in lines)
    assert ids(pinned(tmp_path, "issues.jsonl", text)) == ["x a", "b", "c"]


def test_closed_issues_do_not_count_toward_the_limit(tmp_path):
    tasks = [task_of(number, "closed" if number else "open") for number in range(2001)]
    assert ids(pinned(tmp_path, "issues.json", tasks)) == ["0"]


def test_a_filter_finds_the_items_of_any_list(tmp_path):
    document = {"work": [{"what": "a", "left": 0}, {"what": "b", "left": 2}]}
    jq_filter = ".work | map({title: .what, done: (.left == 0)})"
    task = pinned(tmp_path, "work.json", document, file="work.json", items=jq_filter)
    assert (ids(task), read_ticks(tmp_path, task)) == (
        ["x a", "b"],
        ({"a": True, "b": False}, None),
    )
    assert ids(pinned(tmp_path, "prd.json", STORIES, file="work.json", items=jq_filter)) == [
        "x US-1",
        "2",
    ]
    with pytest.raises(InputError, match=r"^work.json: \[task\] items: the jq filter failed"):
        pinned(tmp_path, "work.json", document, items=".work[")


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
        ("PLAN.md", b"\n- [ ] a (check: `true`) soon\n", "line 2: a check must end"),
        ("PLAN.md", b"- [ ] a (check: `grep caf\xe9 a`)\n", "line 1: has an invalid byte"),
        ("PLAN.md", b"- [x] a (check: false)\n", "line 1: a check must end"),
        ("PLAN.md", b"- [x] a [check: `false`]\n", "line 1: a check must end"),
        ("PLAN.md", b"- [x] a (check: `false`\n", "line 1: a check must end"),
        ("PLAN.md", b"- [x] a - check: `false`\n", "line 1: a check must end"),
        ("PLAN.md", b"- [x] a (check `make all`)\n", "line 1: a check must end"),
        ("PLAN.md", b"- [x] a (check: `b`) (check: `c`)\n", "line 1: a check must end"),
        ("PLAN.md", b"- [x] a\n  - (check: `false`)\n", "line 2: a check must end"),
        ("PLAN.md", b"- [x] a (manual) (check: `b`)\n", "line 1: .* not both"),
        ("PLAN.md", b"- [x] a\n- and then [ ] b\n", "line 2: has a box that begins no item"),
        ("PLAN.md", b"- [x] a\n\nLater:\n\n    - [ ] b\n", "line 5: is indented like code"),
        ("PLAN.md", b"- [x] a\n```\n- [ ] b\n", "line 2: .* never closed"),
        ("PLAN.md", b"- [x] a\n```sh\n- [ ] b\n```sh\n```\n", "line 2: .* never closed"),
        ("PLAN.md", b"- [x] a\n\n<!--\n- [ ] b\n", "line 3: .* never closed"),
        ("a.jsonl", b'{"id": 1}\n<<<<<<< HEAD\n', "line 2: is not valid JSON"),
        ("prd.json", b'{"userStories": [{"id"', "is cut off"),
        ("prd.json", b'{"stories": []}', "has no items"),
        ("prd.json", b'{"userStories": ["a"]}', "item 1 has neither"),
        ("prd.json", b'{"userStories": [{"id": 1, "passes": "soon"}]}', ".*passes` is soon"),
    ],
)
def test_a_file_that_cannot_serve_is_refused_by_name(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"^{name}: .*{cause}"):
        read_task(tmp_path, Settings(), None, name, ())
