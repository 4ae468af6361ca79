"""What only a person may do: approve findings, and lower the bar."""

import re

from loopjudge.errors import LoopjudgeError
from loopjudge.findings.finding import Bars
from loopjudge.loop.model.run import Approval, Run, file_of
from loopjudge.project.tree.listing import Files

_APPROVE = re.compile(r"[\W_]*approve[\W_]*", re.IGNORECASE)


def approved_by(prompt: str, run: Run) -> Bars:
    """The findings that this prompt approves. "Do not approve" approves none."""
    return run.put_to_person if _APPROVE.fullmatch(prompt) else []


def approve(bars: Bars, today: Files) -> list[Approval]:
    approvals = []
    for kind, subject in bars:
        file = file_of(subject)
        approvals.append(Approval(kind=kind, subject=subject, file=file, entry=today.get(file)))
    return approvals


def refuse_the_agent(what: str, caller: str | None, *owners: str | None) -> None:
    """`caller` is the conversation in whose shell we run."""
    if caller is not None and caller in owners:
        raise LoopjudgeError(
            f"{what} is for a person, and this is the shell of the conversation that is being "
            "judged. Ask the person to run it in a terminal of their own."
        )
