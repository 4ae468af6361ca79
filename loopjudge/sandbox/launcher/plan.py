"""What the launcher is told to do, and the file through which it answers."""

import json
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal, NotRequired, TypedDict

    # What to mount, where, and from what:
    #   overlay   the folder itself, with its changes in a layer that is thrown away
    #   share     a real file or folder, as writable as it is outside
    #   show      the same, read-only
    #   hide      an empty folder in memory
    Mount = tuple[Literal["overlay", "share", "show", "hide"], str, str]

    class Plan(TypedDict):
        folder: str
        """Where the command starts."""
        writable: list[str]
        network: bool
        mounts: NotRequired[list[Mount]]
        """With these, it runs in namespaces of its own. Without, under Landlock."""
        covers: NotRequired[list[Mount]]
        """With these, it is not confined at all: it only sees other files in a few places."""
        edits: NotRequired[tuple[str, dict[str, str | None]]]
        """The arguments of `apply_edits`, once the overlay is in place."""


# Each line of the report begins with one of these words.
FAILED, REFUSED = "failed", "refused"

_START = (
    "import sys; sys.path.append(sys.argv[1]); "
    "from loopjudge.sandbox.launcher.main import main; main(*sys.argv[2:])"
)


def write_plan(plan: "Plan", scratch: str) -> list[str]:
    """The words to put before a command, so that it runs under this plan."""
    with open(os.path.join(scratch, "plan.json"), "w", encoding="ascii") as file:
        json.dump(plan, file)
    package_parent = __file__.rsplit(os.sep, 4)[0]
    # -I and -S: the project's PYTHONPATH and site packages are for the tests, not for us.
    return [sys.executable, "-I", "-S", "-c", _START, package_parent, str(os.getpid()), scratch]


def read_plan(scratch: str) -> "Plan":
    with open(os.path.join(scratch, "plan.json"), encoding="ascii") as file:
        plan: Plan = json.load(file)
    return plan


def report_path(scratch: str) -> str:
    return os.path.join(scratch, "report.txt")


def read_report(scratch: str, word: str) -> list[str]:
    """Why the launcher FAILED, or which servers it REFUSED."""
    try:
        with open(report_path(scratch), encoding="utf-8", errors="replace") as file:
            lines = [line.rstrip("\n").partition(" ") for line in file]
    except FileNotFoundError:
        return []
    return [rest for first, _, rest in lines if first == word]
