"""Getting the baseline's results in the sandbox, where no `start` has recorded them."""

import re

from loopjudge.change.baseline import Baseline
from loopjudge.change.changeset import ChangeSet
from loopjudge.checks.models import TEST
from loopjudge.checks.observation import Observation
from loopjudge.config.loop import Settings
from loopjudge.examine.probes.silenced import may_silence
from loopjudge.findings.cures import Obstacle
from loopjudge.languages.names import files_like
from loopjudge.project.classify.protected import holds_tests
from loopjudge.project.edits import Edits
from loopjudge.runners.result import TestRun
from loopjudge.sandbox import obstacles
from loopjudge.sandbox.results import Result
from loopjudge.sandbox.runs import Sandbox

# It assigns to a member of something, or has a library or the language do so.
_MAY_PATCH = re.compile(
    rb"(?i)(?<!\bself)(?<!\bthis)(?:\.\w+|\])\s*=(?![=>])|setattr|patch|mock|stub|define|assign"
    rb"|\bdef (?!test)|func init"
)
_NOT_KEPT = Obstacle("some of the baseline's files were not kept")
_TOO_SLOW = Obstacle("the baseline's tests did not finish in time")


def needs_results(baseline: Baseline, settings: Settings) -> bool:
    """It has none, or the sandbox that gave them has since been opened wider."""
    return baseline.seen.test is None or baseline.sandbox not in (None, settings.sandbox)


def is_called_for(files: ChangeSet, seen: Observation, settings: Settings) -> bool:
    """Today's results leave a question that only the baseline's can answer."""
    tests = seen.tests or TestRun()
    if not seen.is_green or seen.failed_checks or tests.skipped or tests.executed is None:
        return True
    if not files.paths or files.hidden or settings.always_bars("unproven_change"):
        return True
    return (
        any(_may_bear_on_old_tests(files, path) for path in files.paths)
        or may_silence(files, settings.checks.values())
        or tests.executed < sum(_tests_defined(files, path) for path in files.today)
    )


def _may_bear_on_old_tests(files: ChangeSet, path: str) -> bool:
    if holds_tests(path) and path not in files.past.files:
        return _MAY_PATCH.search(files.new(path) or b"") is not None
    is_protected = files.protection.covers(path) or files.protection.covers_settings(path)
    return is_protected or files_like(path).mix_tests_and_source


def _tests_defined(files: ChangeSet, path: str) -> int:
    like = files_like(path)
    if not (like.test_line and (holds_tests(path) or like.mix_tests_and_source)):
        return 0
    return len(re.findall(rf"(?m)^[ \t]*(?:{like.test_line})".encode(), files.new(path) or b""))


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
