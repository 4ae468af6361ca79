"""What done means for a run. It is pinned when the run begins."""

from typing import Literal

from loopjudge.exam.models import Exam
from loopjudge.frozen import Frozen


class Item(Frozen):
    id: str
    """Its name among the failures."""
    text: str
    key: str = ""
    """The wording by which it is found in the file again."""
    command: str | None = None
    is_manual: bool = False
    is_approved: bool = False
    """It was for a person, who shipped it in an earlier run."""
    was_ticked: bool = False

    @property
    def met_by(self) -> Literal["tick", "command", "person"]:
        return "person" if self.is_manual else "command" if self.command else "tick"


class ItemStatus(Frozen):
    text: str
    met_by: Literal["tick", "command", "person"]
    met: bool


class TaskStatus(Frozen):
    """The task as `status` and `history` show it, as of the last round. The fields are public."""

    description: str | None
    file: str | None
    items: list[ItemStatus]


class Task(Frozen):
    description: str | None = None
    file: str | None = None
    jq_filter: str | None = None
    """What finds the items of a JSON file, in place of the built-in filter."""
    tag: str | None = None
    """Which of Taskmaster's lists was current."""
    how_to_tick: str = "tick it"
    items: list[Item] = []
    extra_rounds: int = 0
    """What the items add to a cap that nobody gave."""
    exam: Exam | None = None
    write_exam: bool = False
    """From `--write-exam`."""
    request: str | None = None
    """The description in full, if the grader is to write an exam from it."""

    @property
    def commands(self) -> list[str]:
        return list(dict.fromkeys(item.command for item in self.items if item.command))

    @property
    def ticked(self) -> list[str]:
        """The items that were met before any work."""
        return [item.id for item in self.items if item.was_ticked and item.met_by == "tick"]

    def continuing(self, aborted: "Task") -> "Task":
        """With what that task asked, and its exam: a prompt such as "go on" describes nothing."""
        names = ["exam", "write_exam"] + (["description", "request"] if aborted.description else [])
        return self.model_copy(update={name: getattr(aborted, name) for name in names})

    def status(self, met: list[str]) -> TaskStatus:
        items = [
            ItemStatus(text=item.text, met_by=item.met_by, met=item.id in met)
            for item in self.items
        ]
        return TaskStatus(description=self.description, file=self.file, items=items)
