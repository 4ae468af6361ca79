"""Which of the task's items are met."""

from collections.abc import Iterator
from typing import NamedTuple

from loopjudge.checks.models import CheckRun
from loopjudge.loop.judge.ship_conditions import check_error
from loopjudge.loop.model.run import Memory
from loopjudge.loop.model.snapshot import Failure, Snapshot
from loopjudge.loop.model.task import Item, Task
from loopjudge.text import counted, listed, with_full_stop


class Items(NamedTuple):
    task: Task
    met: list[Item]
    unmet: list[Failure]
    """Those that the agent can still meet."""
    manual: list[Item]


def assess_items(task: Task, snapshot: Snapshot, memory: Memory) -> Items:
    accepted = snapshot.observed.accepted if snapshot.observed else []
    runs = {check.command: check for check in accepted}
    items = Items(task, [], [], [])
    for item in task.items:
        if item.is_manual:
            items.manual.append(item)
            continue
        if item.command:
            error = _command_error(item.command, runs)
        else:
            error = _tick_error(item, task, snapshot, memory)
        if error:
            items.unmet.append(_failure(item, error))
        else:
            items.met.append(item)
    return items


def _failure(item: Item, error: str) -> Failure:
    # A story of prd.json has an id such as US-1, which does not say what is asked.
    if item.text != item.id:
        title = item.text.removeprefix(f"{item.id}: ")
        error = f"{title}: {error}"
    return Failure(id=item.id, error=error)


def _command_error(command: str, runs: dict[str, CheckRun]) -> str | None:
    if command not in runs:
        return f"`{command}` was not run"
    return check_error(runs[command]) if runs[command].exit_code else None


def _tick_error(item: Item, task: Task, snapshot: Snapshot, memory: Memory) -> str | None:
    if snapshot.ticks.get(item.id, memory.ticks.get(item.id, item.was_ticked)):
        return None
    if item.id in snapshot.ticks:
        return f"do it, then {task.how_to_tick} in {task.file}"
    return snapshot.task_fault or (
        f"it is gone from {task.file}, or was reworded, and still counts: put it back as it was"
    )


def obstacles(items: Items) -> Iterator[str]:
    if not items.unmet:
        return
    total = counted(len(items.task.items), "item")
    names = listed([failure.id for failure in items.unmet])
    yield with_full_stop(f"The task has {len(items.unmet)} of {total} still open: {names}")


def render_met(items: Items) -> str:
    """For a SHIP, or a round that waits only for a person."""
    ticked = sum(item.met_by == "tick" for item in items.met)
    sentences = []
    if checked := len(items.met) - ticked:
        passed = counted(checked, "item of the task passed its", "items of the task passed their")
        sentences.append(f"{passed} check.")
    if ticked:
        sentences.append(f"The agent ticked {counted(ticked, 'item')}; we took its word for that.")
    return " ".join(sentences)
