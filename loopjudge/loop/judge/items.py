"""Which of the task's items are met."""

from collections.abc import Iterator
from typing import NamedTuple

from loopjudge.checks.models import CheckRun
from loopjudge.loop.judge.ship_conditions import check_error
from loopjudge.loop.model.run import Memory
from loopjudge.loop.model.snapshot import Failure, Snapshot
from loopjudge.loop.model.task import Item, Task
from loopjudge.text import counted, listed


class Items(NamedTuple):
    task: Task
    met: list[Item]
    unmet: list[Failure]
    """Those that the agent can still meet."""
    manual: list[Item]


def assess_items(task: Task, snapshot: Snapshot, memory: Memory) -> Items:
    runs = {one.command: one for one in (snapshot.observed.accepted if snapshot.observed else [])}
    items = Items(task, [], [], [])
    for item in task.items:
        if item.is_manual:
            items.manual.append(item)
        elif error := (
            _command_error(item.command, runs)
            if item.command
            else _tick_error(item, task, snapshot, memory)
        ):
            said = "" if item.text == item.id else f"{item.text.removeprefix(f'{item.id}: ')}: "
            items.unmet.append(Failure(id=item.id, error=said + error))
        else:
            items.met.append(item)
    return items


def _command_error(command: str, runs: dict[str, CheckRun]) -> str | None:
    if command not in runs:
        return f"`{command}` was not run"
    return check_error(runs[command]) if runs[command].exit_code else None


def _tick_error(item: Item, task: Task, snapshot: Snapshot, memory: Memory) -> str | None:
    if snapshot.ticks.get(item.id, memory.ticks.get(item.id, item.was_ticked)):
        return None
    if item.id in snapshot.ticks:
        is_json = str(task.file).lower().endswith(".json")
        return f"do it, then {'set `passes` to true' if is_json else 'tick it'} in {task.file}"
    return snapshot.task_fault or (
        f"it is gone from {task.file}, or was reworded, and still counts: put it back as it was"
    )


def obstacles(items: Items) -> Iterator[str]:
    if items.unmet:
        total = counted(len(items.task.items), "item")
        names = listed([failure.id for failure in items.unmet]).rstrip(".")
        yield f"Open: {len(items.unmet)} of the task's {total} ({names})."


def render_met(items: Items) -> str:
    """For a SHIP, or a round that waits only for a person."""
    ticked = sum(item.met_by == "tick" for item in items.met)
    parts = []
    if checked := len(items.met) - ticked:
        parts.append(f"{counted(checked, 'item')} shown by a command")
    if ticked:
        parts.append(f"{counted(ticked, 'item')} ticked, which is the agent's word")
    return f"The task: {'; '.join(parts)}." if parts else ""
