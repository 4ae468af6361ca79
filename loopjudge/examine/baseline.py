"""Getting the baseline's results in the sandbox, where no `start` has recorded them."""

from loopjudge.change.baseline import Baseline
from loopjudge.change.changeset import ChangeSet
from loopjudge.checks.models import TEST
from loopjudge.config.loop import Settings
from loopjudge.findings.cures import Obstacle
from loopjudge.project.edits import Edits
from loopjudge.runners.result import TestRun
from loopjudge.sandbox import obstacles
from loopjudge.sandbox.results import Result
from loopjudge.sandbox.runs import Sandbox

_NOT_KEPT = Obstacle("some of the baseline's files were not kept")
_TOO_SLOW = Obstacle("the baseline's tests did not finish in time")


def needs_results(baseline: Baseline, settings: Settings) -> bool:
    """It has none, or the sandbox that gave them has since been opened wider."""
    return baseline.seen.test is None or baseline.sandbox not in (None, settings.sandbox)


def with_results(
    baseline: Baseline, files: ChangeSet | None, settings: Settings, sandbox: Sandbox
) -> Baseline:
    """If the sandbox cannot give them, the baseline says why, and the next round tries again."""
    edits = files.undoing(files.paths + files.hidden) if files else None
    if edits is None:
        return _untested(baseline, _NOT_KEPT)
    if not edits:
        seen = sandbox.seen.changed(accepted=[], excused=[], cut_short=[])
        return baseline.model_copy(update={"seen": seen, "obstacle": None})

    results = _run_checks(settings, sandbox, edits)
    was_whole = not sandbox.leaves_files_out
    if obstacle := results[TEST].obstacle:
        return _untested(baseline, obstacle)
    checks = [result.check for result in results.values() if result.check and not result.obstacle]
    seen = baseline.seen.changed(results=checks, excused=[])
    if not seen.is_green:
        # A failure is the baseline's only where today's files work in the sandbox.
        control = sandbox.control()
        if control.obstacle:
            return _untested(baseline, control.obstacle)
        if not (was_whole or sandbox.leaves_files_out):
            return with_results(baseline, files, settings, sandbox)
        all_suites = results[TEST]._replace(tests=seen.tests or TestRun())
        seen = seen.changed(excused=sorted(control.doubtful_in(all_suites)))
    return baseline.model_copy(update={"seen": seen, "sandbox": settings.sandbox, "obstacle": None})


def _run_checks(settings: Settings, sandbox: Sandbox, edits: Edits) -> dict[str, Result]:
    """Every check is run, since one may have been a suite then, and be none today."""
    results = {}
    for name in sorted(settings.checks, key=lambda name: name != TEST):
        results[name] = sandbox.check(f"{name} at baseline", name, edits)
        if results[TEST].obstacle:
            break
    return results


def _untested(baseline: Baseline, obstacle: Obstacle) -> Baseline:
    if obstacle == obstacles.TIME_IS_UP:
        obstacle = _TOO_SLOW  # It has the checks' time limit, not that of the probes.
    return baseline.model_copy(update={"obstacle": obstacle})
