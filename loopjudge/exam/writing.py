"""Having the grader write the exam. Whatever comes of it, it is asked once a run."""

import hashlib
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from loopjudge.change.changeset import ChangeSet
from loopjudge.config.loop import GraderSettings
from loopjudge.errors import CancelledError, InputError
from loopjudge.exam.baseline_copy import baseline_copy
from loopjudge.exam.models import Exam
from loopjudge.exam.question import PROMPT, WrittenExam, require_new_tests
from loopjudge.exam.store import describe_exam, write_contents
from loopjudge.findings.cures import Obstacle
from loopjudge.frozen import Frozen, validate
from loopjudge.system import documents, files
from loopjudge.system.budget import TimeBudget
from loopjudge.system.grader import ask_once
from loopjudge.system.secrets import Secrets
from loopjudge.system.work import work_folder
from loopjudge.text import one_line

_NO_GRADER = Obstacle("[grader] has no command", "grader")
_KILLED = Obstacle("loopjudge was killed while it waited for the grader", "grader")
_NO_TIME = Obstacle("the hook's time limit leaves the grader too little time", "hook_time")
_LEAST_SECONDS = 30


class Order(NamedTuple):
    """A run's wish for an exam."""

    run: str
    """Tells this run and its task from any other."""
    material: Mapping[str, object]
    """What the grader is told of the task."""
    grader: GraderSettings
    resumed_at: float
    """When a person last resumed the run. A failure from before then is not the last word."""


class _Asked(Frozen):
    """The answer must outlast a round that is blocked, stopped or killed before its verdict."""

    run: str
    grader: str
    at: float
    answer: Exam | Obstacle


def write_exam(root: Path, changes: ChangeSet, order: Order, budget: TimeBudget) -> Exam | Obstacle:
    command, seconds = order.grader.command, order.grader.timeout_seconds
    if command is None:
        return _NO_GRADER
    record = work_folder(root) / "exams" / "asked.json"
    grader = hashlib.sha256(repr(order.grader).encode()).hexdigest()
    with suppress(InputError):
        last = validate(_Asked, documents.read_json(record), str(record))
        failure_stands = last.grader == grader and last.at > order.resumed_at
        if last.run == order.run and (isinstance(last.answer, Exam) or failure_stands):
            return last.answer

    budget = budget.renewed(seconds)
    if budget.limit_seconds < min(seconds, _LEAST_SECONDS):
        return _NO_TIME

    def note(answer: Exam | Obstacle) -> Exam | Obstacle:
        asked = _Asked(run=order.run, grader=grader, at=time.time(), answer=answer)
        files.write_atomic(record, asked.model_dump_json(), at_most=files.OWNER_ONLY)
        return answer

    note(_KILLED)
    try:
        return note(_ask(root, changes, command, order.material, budget))
    except (CancelledError, KeyboardInterrupt):
        files.remove(record)
        raise


def _ask(
    root: Path, changes: ChangeSet, command: str, material: Mapping[str, object], budget: TimeBudget
) -> Exam | Obstacle:
    secrets, began = Secrets(changes.root), time.monotonic()
    shown = one_line(secrets.mask(command), 100)

    def cancelled() -> bool:
        budget.keep_alive(lambda: f"the grader writes the exam: {time.monotonic() - began:.0f} s")
        return False

    budget.tell(f"the grader writes the exam: {shown}")
    try:
        with baseline_copy(changes, root, command) as place:
            data = secrets.mask_values(dict(material))
            answer = ask_once(
                command, PROMPT, data, WrittenExam, place, budget.limit_seconds, cancelled, secrets
            )
        require_new_tests(answer, changes.past.files)
    except InputError as error:
        return Obstacle(f"the grader `{shown}` failed: {secrets.mask(str(error))}", "grader")
    except OSError as error:
        return Obstacle(f"the baseline could not be copied for the grader ({error})", "repair")

    contents = {file.place: file.content.encode(errors="replace") for file in answer.files}
    write_contents(root, contents)
    kinds = {file.place: file.kind for file in answer.files}
    exam = describe_exam(root, contents, "grader", command, kinds)
    if contents:
        return exam
    return exam.model_copy(update={"untestable": one_line(secrets.mask(answer.untestable or ""))})
