"""The task file: its items when a run begins, and their ticks in each round."""

import os
from collections.abc import Sequence
from pathlib import Path

from loopjudge.checklists.entry import Entry
from loopjudge.checklists.formats import is_json, parse_checklist
from loopjudge.config.loop import Settings
from loopjudge.errors import InputError
from loopjudge.loop.model.task import Item, Task
from loopjudge.root import main_checkout
from loopjudge.system import files
from loopjudge.system.documents import read_object
from loopjudge.system.secrets import Secrets
from loopjudge.text import numbered, one_line, printable

_MAX_ITEMS = 2000
_MAX_REQUEST_CHARACTERS = 50_000
_JSON_ADVICE = (
    "Each needs a `title`, and `passes` or `status`. To say where they are, set [task] items "
    "to a jq filter"
)
_USUAL_FILES = ("prd.json", "feature_list.json", "fix_plan.md", "@fix_plan.md", "PROMPT.md")
_USUAL_FOLDERS = ("", ".ralph/", "scripts/ralph/")
_TRACKERS = (".taskmaster/tasks/tasks.json", ".beads/issues.jsonl")


def read_task(
    root: Path, settings: Settings, description: str | None, file: str | None, accept: Sequence[str]
) -> Task:
    """`settings` must come straight from config.toml, which alone tells if a cap was given."""
    task = _read_list(root, settings, _relative(root, file)) if file else Task()
    items = list(task.items)
    for command in map(printable, accept):
        if not command.strip():
            raise InputError("--accept needs a command")
        items.append(Item(id=one_line(command), text=one_line(command), command=command))
    ids = numbered(item.id for item in items)
    has_cap = "max_iterations" in settings.rule.model_fields_set
    request = printable(Secrets(root).mask(description or "")).strip()
    pinned = {
        "description": one_line(request) or None,
        "request": request[:_MAX_REQUEST_CHARACTERS] if settings.task.write_exam else None,
        "items": [item.model_copy(update={"id": id}) for item, id in zip(items, ids, strict=True)],
        "extra_rounds": 0 if has_cap else len(items),
    }
    return task.model_copy(update=pinned)


def _relative(root: Path, file: str) -> str:
    path = (root / file).parent.resolve() / Path(file).name
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def _read_list(root: Path, settings: Settings, file: str) -> Task:
    """The items that hold the run up. An optional one does not, so it is not pinned."""
    is_its_filter = _relative(root, settings.task.file or file) == file
    jq_filter = settings.task.items if is_its_filter else None
    task = Task(file=file, jq_filter=jq_filter, tag=_read_tag(root, file))
    entries = _read_entries(root, task)
    _refuse_faults(root, task, entries)

    required = [entry for entry in entries if not entry.is_optional]
    # A tracker keeps every issue that was ever closed.
    if len(required) > _MAX_ITEMS and is_json(file):
        required = [entry for entry in required if not entry.is_ticked]
    if len(required) > _MAX_ITEMS:
        raise InputError(f"{file}: has {len(required)} items; the limit is {_MAX_ITEMS}")
    items = [
        Item(
            id=entry.id,
            text=entry.text,
            key=entry.keys[-1],
            command=entry.command and printable(entry.command),
            is_manual=entry.is_manual,
            was_ticked=entry.is_ticked,
        )
        for entry in required
    ]
    return task.model_copy(update={"items": items, "how_to_tick": entries[0].how_to_tick})


def _refuse_faults(root: Path, task: Task, entries: list[Entry]) -> None:
    assert task.file
    for entry in entries:
        if entry.fault:
            raise InputError(f"{task.file}: line {entry.line}: {entry.fault}")
    if all(entry.is_decoration for entry in entries):
        advice = _JSON_ADVICE if is_json(task.file) else "Give them as `- [ ] text`"
        raise InputError(f"{task.file}: has no items. {advice}")
    if not any(entry.command for entry in entries):
        return
    # Decoded in this way, an invalid byte cannot be taken for a `\xe9` that a command spells out.
    for entry in _read_entries(root, task, errors="replace"):
        if "\N{REPLACEMENT CHARACTER}" in (entry.command or ""):
            raise InputError(
                f"{task.file}: line {entry.line}: has an invalid byte; save it as UTF-8"
            )


def _read_tag(root: Path, file: str) -> str | None:
    """Taskmaster keeps a list for each tag, and works on one at a time."""
    folder, is_taskmaster, _ = file.rpartition(".taskmaster/tasks/")
    state = read_object(root / folder / ".taskmaster/state.json") if is_taskmaster else None
    tag = (state or {}).get("currentTag")
    return tag if isinstance(tag, str) else None


def _read_entries(root: Path, task: Task, errors: str = files.SHOW_BYTES) -> list[Entry]:
    assert task.file
    text = files.read_text(root / task.file, errors)
    # A plan that git does not track is not in a worktree.
    if text is None and (main := main_checkout(root)):
        text = files.read_text(Path(main, task.file), errors)
    if text is None:
        raise InputError(f"{task.file}: the task file does not exist")
    return parse_checklist(text, task.file, task.jq_filter, task.tag)


def read_ticks(root: Path, task: Task) -> tuple[dict[str, bool], str | None]:
    """Whether each item that is still in the file is ticked; or why the file cannot be read."""
    if task.file is None:
        return {}, None
    try:
        entries = _read_entries(root, task)
    except InputError as error:
        return {}, one_line(f"{error}".replace(f"{root}{os.sep}", ""))
    waiting: dict[str, list[Item]] = {}
    for item in task.items:
        if item.key:
            waiting.setdefault(item.key, []).append(item)
    ticks = {}
    # An optional item with the same words must not answer for one that is required.
    for entry in sorted(entries, key=lambda entry: entry.is_optional):
        if same := next(filter(None, map(waiting.get, reversed(entry.keys))), None):
            ticks[same.pop(0).id] = entry.is_ticked
    return ticks, None


def suggest_task_file(root: Path, settings: Settings) -> str | None:
    """Advice, if the project has a plan and does not use it yet."""
    names = [*(folder + name for folder in _USUAL_FOLDERS for name in _USUAL_FILES), *_TRACKERS]
    for name in () if settings.task.file else filter(lambda name: (root / name).is_file(), names):
        try:
            _read_list(root, settings, name)
        except InputError as error:
            return f"{name} looks like a plan, but cannot serve as the task yet. {error}."
        return (
            f"To hold the agent to the items of {name}: `loopjudge start --task {name}`, "
            f"or for every run, `loopjudge install AGENT --task {name}`."
        )
    return None
