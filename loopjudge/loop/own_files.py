"""Putting what we saw, and a report of our own, where the loop looks for them."""

import json

from loopjudge.loop.ask import Ask, Submission
from loopjudge.loop.case import Case
from loopjudge.loop.paths import Paths
from loopjudge.loop.records import Judged
from loopjudge.system import files
from loopjudge.system.stamps import read_stamp


def write_evidence(paths: Paths, case: Case, ask: Ask) -> None:
    if case.evidence and case.evidence.diff is not None:
        files.write_atomic(paths.diff, case.evidence.diff, flush=False)
    if case.evidence and case.evidence.log.exists():
        files.copy_atomic(case.evidence.log, paths.test_output)
    elif isinstance(ask.own_report, Submission) and case.report:
        files.write_atomic(paths.test_output, ask.own_report.details + "\n", flush=False)


def write_own_report(paths: Paths, record: Judged, case: Case) -> Judged:
    """Only with a verdict: a blocked report of ours would later be taken for the agent's."""
    snapshot = record.snapshot
    if not snapshot.is_ours or snapshot.report is None:
        return record
    files.write_atomic(paths.validation, json.dumps(case.report, indent=2) + "\n")
    saved = snapshot.report.model_copy(update={"saved": read_stamp(paths.validation)})
    return record.model_copy(update={"snapshot": snapshot.changed(report=saved)})
