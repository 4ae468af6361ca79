"""What only a person may do: approve findings, and lower the bar."""

import re
from collections import Counter

from loopjudge.errors import LoopjudgeError
from loopjudge.findings.finding import MAX_OF_A_KIND, Bars
from loopjudge.loop.model.run import ALL_FILES, Approval, Run, file_of
from loopjudge.project.tree.listing import Files, digest

_APPROVE = re.compile(r"[\W_]*approve[\W_]*", re.IGNORECASE)


def approved_by(prompt: str, run: Run) -> Bars:
    """The findings that this prompt approves. "Do not approve" approves none."""
    return run.put_to_person if _APPROVE.fullmatch(prompt) else []


def approve(bars: Bars, run: Run, today: Files) -> list[Approval]:
    earlier = {(approval.kind, approval.subject) for approval in run.approvals}
    counts = Counter(kind for kind, _ in earlier.union(bars))
    approvals = []
    for kind, subject in bars:
        file = file_of(subject)
        entry = today.get(file)
        # No more of this kind are reported, so a new one in any file would go unseen.
        if counts[kind] >= MAX_OF_A_KIND:
            file, entry = ALL_FILES, digest(today)
        approvals.append(Approval(kind=kind, subject=subject, file=file, entry=entry))
    return approvals


def refuse_the_agent(what: str, caller: str | None, *owners: str | None) -> None:
    """`caller` is the conversation in whose shell we run."""
    if caller is not None and caller in owners:
        raise LoopjudgeError(
            f"{what} is for a person, and this is the shell of the conversation that is being "
            "judged. Ask the person to run it in a terminal of their own."
        )
