"""The task file: its items when a run begins, and their ticks in each round."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from loopjudge.config.loop import Settings
from loopjudge.errors import InputError
from loopjudge.loop.model.task import Item, Task
from loopjudge.root import main_checkout
from loopjudge.system import files
from loopjudge.system.secrets import Secrets
from loopjudge.text import numbered, one_line, printable

if TYPE_CHECKING:
    from loopjudge.checklists import Entry

_MAX_ITEMS = 2000
_USUAL_FILES = ("prd.json", "fix_plan.md", "@fix_plan.md", "PROMPT.md")
_USUAL_FOLDERS = ("", ".ralph/", "scripts/ralph/")


def read_task(
    root: Path, settings: Settings, description: str | None, file: str | None, accept: Sequence[str]
) -> Task:
    """`settings` must come straight from config.toml, which alone tells if a cap was given."""
    items = []
    if file:
        path = (root / file).parent.resolve() / Path(file).name
        file = (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
        items = _read_items(root, file)
    for command in map(printable, accept):
        if not command.strip():
            raise InputError("--accept needs a command")
        items.append(Item(id=one_line(command), text=one_line(command), command=command))
    ids = numbered(item.id for item in items)
    has_cap = "max_iterations" in settings.rule.model_fields_set
    return Task(
        description=one_line(Secrets(root).mask(description or "")) or None,
        file=file or None,
        items=[item.model_copy(update={"id": id}) for item, id in zip(items, ids, strict=True)],
        extra_rounds=0 if has_cap else len(items),
    )


def _read_items(root: Path, file: str) -> list[Item]:
    entries = _read_entries(root, file)
    if not entries:
        is_json = file.lower().endswith(".json")
        form = "`userStories`, each with `id`, `title` and `passes`" if is_json else "`- [ ] text`"
        raise InputError(f"{file}: has no items. Give them as {form}")
    if len(entries) > _MAX_ITEMS:
        raise InputError(f"{file}: has {len(entries)} items; the limit is {_MAX_ITEMS}")
    # Decoded in this way, an invalid byte cannot be taken for a `\xe9` that a command spells out.
    for entry in _read_entries(root, file, errors="replace"):
        if entry.has_misplaced_check:
            raise InputError(f"{file}: line {entry.line}: (check: `CMD`) must end the item")
        if "\N{REPLACEMENT CHARACTER}" in (entry.command or ""):
            raise InputError(f"{file}: line {entry.line}: has an invalid byte; save it as UTF-8")
    return [
        Item(
            id=entry.id,
            text=entry.text,
            key=entry.keys[-1],
            command=entry.command and printable(entry.command),
            is_manual=entry.is_manual,
            was_ticked=entry.is_ticked,
        )
        for entry in entries
    ]


def _read_entries(root: Path, file: str, errors: str = files.SHOW_BYTES) -> "list[Entry]":
    from loopjudge.checklists import parse_checklist  # Most runs have no task file.

    text = files.read_text(root / file, errors)
    # A plan that git does not track is not in a worktree.
    if text is None and (main := main_checkout(root)):
        text = files.read_text(Path(main, file), errors)
    if text is None:
        raise InputError(f"{file}: the task file does not exist")
    return parse_checklist(text, file)


def read_ticks(root: Path, task: Task) -> tuple[dict[str, bool], str | None]:
    """Whether each item that is still in the file is ticked; or why the file cannot be read."""
    if task.file is None:
        return {}, None
    try:
        entries = _read_entries(root, task.file)
    except InputError as error:
        return {}, one_line(f"{error}".replace(f"{root}{os.sep}", ""))
    waiting: dict[str, list[Item]] = {}
    for item in task.items:
        waiting.setdefault(item.key, []).append(item)
    ticks = {}
    for entry in entries:
        if same := next(filter(None, map(waiting.get, reversed(entry.keys))), None):
            ticks[same.pop(0).id] = entry.is_ticked
    return ticks, None


def suggest_task_file(root: Path, settings: Settings) -> str | None:
    """Advice, if the project has a plan and does not use it yet."""
    names = (folder + name for folder in _USUAL_FOLDERS for name in _USUAL_FILES)
    for name in () if settings.task.file else filter(lambda name: (root / name).is_file(), names):
        try:
            _read_items(root, name)
        except InputError as error:
            return f"{name} looks like a plan, but cannot serve as the task yet. {error}."
        return (
            f"To hold the agent to the items of {name}: `loopjudge start --task {name}`, "
            f"or for every run, `loopjudge install AGENT --task {name}`."
        )
    return None
