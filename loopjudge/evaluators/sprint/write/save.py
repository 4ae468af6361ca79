"""Saving a result, and advancing the contract, the plan and progress.md."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from loopjudge.evaluators.sprint.read.contracts import Sprint
from loopjudge.evaluators.sprint.read.target import Target
from loopjudge.evaluators.sprint.read.workspace import Workspace, read_plan
from loopjudge.evaluators.sprint.results import EvalResult
from loopjudge.evaluators.sprint.write import progress
from loopjudge.lenient.fields import folded
from loopjudge.system import documents, files, splice

# bober skips a finished plan by reading only this many lines of it.
_STATUS_LINES = 10


def write_result(
    workspace: Workspace, target: Target, sprints: Sequence[Sprint], result: EvalResult
) -> list[str]:
    """Save everything, and return notes for the reader. The caller holds the lock.

    Every edit is prepared before the first write, so a file that cannot be read stops them all.
    """
    stays_done = target.contract.is_done and result.is_undecided
    edits = {} if stays_done else _edit_contract(target, result)
    facts: dict[str, object] = {
        "contractId": result.contract_id,
        "evalId": result.eval_id,
        "result": result.overall_result,
    }
    phase = "evaluating" if result.passed or stays_done else "rework"
    events = [_event("eval-completed", phase, facts, result)]
    plan_edit = _edit_plan(target, sprints, result)
    if plan_edit:
        facts = {"specId": result.spec_id, "sprintsCompleted": len(sprints)}
        events.append(_event("plan-completed", "complete", facts, result))
    progress_edit, notes = (
        ({}, []) if stays_done else _edit_progress(workspace, target, sprints, result)
    )
    saved = workspace.result_path(result.contract_id, result.iteration)
    documents.write_json(saved, result.as_json())
    files.append_line(workspace.folder / "history.jsonl", "\n".join(events))
    # The contract goes last: while it is open, running again finishes what a crash interrupted.
    for path, content in (progress_edit | plan_edit | edits).items():
        files.write_atomic(path, content)
    if plan_edit:
        notes.append(f"The plan is completed ({len(sprints)}/{len(sprints)} sprints).")
    elif stays_done:
        notes.append("The contract stays completed: nothing failed, but not all could be checked.")
    elif not result.passed and _plan_is_completed(target):
        notes.append("The plan is still marked completed; reopen it to have bober rework this.")
    return [f"Saved {saved.relative_to(workspace.root).as_posix()}.", *notes]


def _edit(path: Path, file: files.Editable, text: str) -> dict[Path, bytes]:
    return {} if text == file.text else {path: file.encode(text)}


def _status(result: EvalResult) -> str:
    return "completed" if result.passed else "needs-rework"


def _completes_plan(sprints: Sequence[Sprint], result: EvalResult) -> bool:
    done = [each.is_done or each.contract_id == result.contract_id for each in sprints]
    return result.passed and bool(done) and all(done)


def _plan_is_completed(target: Target) -> bool:
    return target.plan_path is not None and read_plan(target.plan_path).status == "completed"


def _edit_contract(target: Target, result: EvalResult) -> dict[Path, bytes]:
    file = files.read_editable(target.path)
    fields = {"status": _status(result)}
    # The next sprint's work is counted from this time, so judging again must not move it.
    if result.passed and not target.contract.is_done:
        fields["completedAt"] = result.timestamp
    if not result.passed or target.contract.last_eval_id:
        fields["lastEvalId"] = result.eval_id
    return _edit(target.path, file, _with_fields(file.text, target.path, fields))


def _edit_plan(target: Target, sprints: Sequence[Sprint], result: EvalResult) -> dict[Path, bytes]:
    if target.plan_path is None or not _completes_plan(sprints, result):
        return {}
    if target.contract.is_done and _plan_is_completed(target):
        return {}
    file = files.read_editable(target.plan_path)
    fields = {"status": "completed", "completedAt": result.timestamp}
    text = _with_fields(file.text, target.plan_path, fields)
    return _edit(target.plan_path, file, _with_status_in_sight(text, target.plan_path))


def _with_fields(text: str, path: Path, fields: Mapping[str, object]) -> str:
    """A key that is there keeps its spelling, such as `Status` or `completed_at`."""
    document = documents.parse_json(text, str(path))
    for name, value in fields.items():
        spellings = [key for key in document if folded(key) == folded(name)]
        document |= dict.fromkeys(spellings or [name], value)
    return splice.with_value(text, document, str(path))


def _with_status_in_sight(text: str, path: Path) -> str:
    """Move the plan's status to the front, if it is further down than bober reads."""
    status = next(member for member in splice.members(text) if folded(member.key) == "status")
    if text.count("\n", 0, status.end) < _STATUS_LINES:
        return text
    reordered = {status.key: status.value} | documents.parse_json(text, str(path))
    return splice.with_value(text, reordered, str(path))


def _edit_progress(
    workspace: Workspace, target: Target, sprints: Sequence[Sprint], result: EvalResult
) -> tuple[dict[Path, bytes], list[str]]:
    path = workspace.folder / "progress.md"
    file = files.read_editable(path)
    places = (
        place for place, each in enumerate(sprints, 1) if each.contract_id == result.contract_id
    )
    number = target.contract.number or next(places, None)
    marked = progress.mark_sprint(
        file.text, result.spec_id, result.contract_id, number, _status(result)
    )
    text = marked or file.text
    if _completes_plan(sprints, result):
        text = progress.mark_plan(text, result.spec_id, len(sprints))
    notes = ["progress.md has no line for this sprint."] if marked is None and file.text else []
    return _edit(path, file, text), notes


def _event(name: str, phase: str, facts: Mapping[str, object], result: EvalResult) -> str:
    """The skill reads the facts at the top; the engine drops a line without the last two keys."""
    line = {"event": name, **facts, "timestamp": result.timestamp, "phase": phase, "details": facts}
    return json.dumps(line, separators=(",", ":"))
