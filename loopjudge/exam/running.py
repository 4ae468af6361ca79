"""Running the exam in the sandbox: on today's code and, if it passes, on the baseline's."""

from pathlib import Path

from loopjudge.change.changeset import ChangeSet
from loopjudge.exam.models import NAME, Exam, ExamFailure, ExamFile, ExamResult
from loopjudge.exam.one_file import Runs, Shown
from loopjudge.exam.store import Contents
from loopjudge.findings.cures import Obstacle
from loopjudge.findings.finding import Found, not_examined
from loopjudge.project.edits import Edits
from loopjudge.runners.ids import in_suite
from loopjudge.sandbox import obstacles
from loopjudge.sandbox.runs import Sandbox
from loopjudge.system import files

_LEAST_SECONDS, _TIMES_THE_CHECKS = 30, 5


def run_exam(
    exam: Exam,
    contents: Contents,
    changes: ChangeSet,
    sandbox: Sandbox,
    proof_seconds: float | None,
    output: Path,
) -> ExamResult:
    """Each file that fails is written to `output`, with what the runner printed."""
    checks_seconds = sum(check.seconds for check in sandbox.seen.results)
    limit_seconds = proof_seconds or max(_LEAST_SECONDS, _TIMES_THE_CHECKS * checks_seconds)
    paths = [file.path for file in exam.tests]
    # Each run has a limit of its own, so only the caller's deadline limits them all.
    sandbox.budget = sandbox.budget.renewed(limit_seconds * (6 * len(paths) + 6))

    def runs_on(code: Edits) -> Runs:
        return Runs(sandbox, changes, contents, paths, code, limit_seconds)

    today = runs_on({})
    failures: dict[str, ExamFailure] = {}
    gaps: list[Found] = []
    counts, printed = [], []
    for file in exam.tests:
        shown = _run_today(today, file, sandbox)
        is_stated = file.kind == "stated"
        if isinstance(shown, Obstacle):
            # With no stated file, the neighbours are all that there is.
            bars = file.kind == exam.tests[0].kind
            gaps.append(
                not_examined(f"the change with the exam's {file.path}", shown, None, bars=bars)
            )
            continue
        counts.append(shown.passed)
        for test, error in shown.failures.items():
            failure = ExamFailure(id=in_suite(NAME, test), error=error, is_stated=is_stated)
            failures.setdefault(test, failure)
        if shown.failures:
            printed.append(f"==== {file.path} ({file.kind})\n{file.content}\n{shown.output}")
    if printed:
        files.write_atomic(output, "\n".join(printed), flush=False)

    undone = changes.undoing(changes.paths + changes.hidden)
    fails_at_baseline = None
    if undone is not None and counts and not any(each.is_stated for each in failures.values()):
        fails_at_baseline = _fails(runs_on(undone), paths)
    return ExamResult(
        failures=list(failures.values()),
        passed=None if None in counts else sum(filter(None, counts)),
        fails_at_baseline=fails_at_baseline,
        gaps=gaps,
    )


def _run_today(runs: Runs, file: ExamFile, sandbox: Sandbox) -> Shown | Obstacle:
    """A failure that the sandbox may have caused is not held against the agent."""
    shown = runs.run(f"the exam's {file.path}", file.path)
    if isinstance(shown, Shown) and not shown.failures:
        return shown
    left_files_out = sandbox.leaves_files_out
    control = sandbox.control()
    if control.obstacle:
        return control.obstacle
    if left_files_out and not sandbox.leaves_files_out:
        runs.forget_controls()
        return _run_today(runs, file, sandbox)
    if isinstance(shown, Obstacle):
        return shown
    doubtful = control.doubtful_in(shown.result)
    certain = {test: error for test, error in shown.failures.items() if test not in doubtful}
    # A test that waits for a blocked server hangs, and then no failure has a name.
    if certain and set(shown.result.refused) <= set(control.result.refused):
        return shown._replace(failures=certain)
    return obstacles.tests_fail(shown.result.tests.first_error or "", shown.result.refused)


def _fails(runs: Runs, paths: list[str]) -> bool | None:
    """None if we cannot tell."""
    is_known = True
    for path in paths:
        shown = runs.run(f"the exam's {path} at baseline", path)
        if isinstance(shown, Obstacle):
            is_known = False
        elif shown.failures:
            return True
    return False if is_known else None
