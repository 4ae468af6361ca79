"""The original form: today's source, tested by the baseline's protected files."""

import re
from dataclasses import dataclass, field, replace

from loopjudge.change.tests import find_test
from loopjudge.examine.context import Context
from loopjudge.examine.moved_source import adapted
from loopjudge.examine.probes.old_tests.additions import only_tests_were_added
from loopjudge.examine.probes.old_tests.affected import find_affected
from loopjudge.examine.probes.old_tests.doubts import check_tests_are_read, with_witness
from loopjudge.examine.probes.old_tests.restoring import edited_tests, restore_protected
from loopjudge.examine.suite import Scope
from loopjudge.findings.cures import Obstacle
from loopjudge.project.classify.protected import holds_tests, steers_the_runner
from loopjudge.project.edits import Edits
from loopjudge.runners.result import TestRun
from loopjudge.sandbox import obstacles
from loopjudge.sandbox.results import Result
from loopjudge.text import printable

_LABEL = "the old tests on the new code"
_MAY_SKIP = re.compile(rb"(?i)skip|runIf|\.todo|assume|\bx(?:it|describe)\b")


@dataclass(frozen=True)
class OriginalRun:
    changed: list[str]
    """The protected files that were edited or removed since the baseline."""
    added: list[str]
    """The protected files that are new."""
    runner_changed: bool
    """Among them are settings or scripts that choose the tests."""
    edits: Edits
    """These bring the protected files back."""
    result: Result
    left_out: frozenset[str] = frozenset()
    """The test files that it did without."""
    doubtful: set[str] = field(default_factory=set)
    """Failures and skips that the sandbox may have caused."""
    skipped_today: set[str] = field(default_factory=set)
    scope: Scope = "all"
    """The tests among which its failures lie."""
    unreliable: frozenset[str] = frozenset()
    """Those of them that fail or skip in the sandbox, even in today's form."""

    @property
    def tests(self) -> TestRun:
        return self.result.tests

    @property
    def obstacle(self) -> Obstacle | None:
        return self.result.obstacle

    @property
    def marks(self) -> dict[str, bool]:
        return self.result.check.marks if self.result.check else {}

    @property
    def exit_code(self) -> int | None:
        return self.result.check.exit_code if self.result.check else None

    def prevented_by(self, obstacle: Obstacle | None) -> "OriginalRun":
        return replace(self, result=self.result._replace(obstacle=obstacle))


def run_original(context: Context) -> OriginalRun | None:
    """None when no protected file differs from the baseline in a way that could hide a failure."""
    files = context.files
    edits, lost = restore_protected(context.code)
    changed = sorted(path for path in [*edits, *lost] if path in files.past.files)
    added = sorted(path for path in edits if path not in files.past.files)
    scripts = files.protection.scripts
    runner_changed = any(steers_the_runner(path) or path in scripts for path in changed + added)
    if not (changed or (added and _had_tests(context))):
        return None
    # A new test can hide a failure too, by patching the code as it is loaded.
    before = context.change.before
    may_have_failed = not before.is_green and (before.test or context.change.why_untested)
    is_plain = not runner_changed or all(map(holds_tests, changed + added))
    if is_plain and not may_have_failed and only_tests_were_added(context, changed, added):
        return None

    left_out = frozenset() if lost else _unaffected(context, changed, added)
    if lost:
        result = Result.prevented(Obstacle(f"the old {printable(lost[0])} is no longer stored"))
    elif left_out and (partial := _of_affected_tests(context, edits, left_out)):
        result = partial
    else:
        result, left_out = _best_of(context, edits), frozenset()
    context.suite.files.take_in(result.named_failures.keys() - set(result.tests.load_errors))
    changed, added = list(map(printable, changed)), list(map(printable, added))
    original = OriginalRun(changed, added, runner_changed, edits, result, left_out)
    skips = min(context.tests_before.skipped or 0, context.tests_today.skipped or 0)
    skips_more = (result.tests.skipped or 0) > skips
    may_be_the_sandboxs_doing = not result.passed or skips_more or result.refused
    if may_be_the_sandboxs_doing and not result.obstacle:
        original = _compared_with_control(context, original, skips_more)
    if original.obstacle:
        return original
    return original.prevented_by(check_tests_are_read(context, original.result, edits))


def _had_tests(context: Context) -> bool:
    tests, files = context.tests_before, context.files
    return bool(tests.executed) or any(
        files.protection.covers(path) or path in tests.load_errors for path in files.past.files
    )


def _unaffected(context: Context, changed: list[str], added: list[str]) -> frozenset[str]:
    """The test files to leave out: none, if the whole suite is needed to explain its total."""
    code, before, today = context.code, context.tests_before, context.tests_today
    removed = sum(bool(old and not new and not old.test.is_skipped) for old, new in code.tests)
    has_lost_no_more = 0 < (before.executed or 0) <= (today.executed or 0) + removed
    is_whole = not (context.files.hidden or context.sandbox.leaves_files_out)
    if not (context.change.before.is_green and has_lost_no_more and is_whole):
        return frozenset()
    affected = find_affected(code, changed, added)
    return frozenset() if affected is None else context.suite.files.all_but_the_changed(affected)


def _of_affected_tests(context: Context, edits: Edits, left_out: frozenset[str]) -> Result | None:
    """None if only the whole suite can explain the result."""
    result = _best_of(context, edits, left_out)
    if result.obstacle or (result.tests.skipped and not _skips_as_usual(context, result)):
        return None
    if units := result.tests.load_errors:
        return result if context.suite.files.are_changed(units) else None
    return result if result.tests.outcome == "green" or result.named_failures else None


def _skips_as_usual(context: Context, result: Result) -> bool:
    """Where the project's own runs name no skipped test, it is enough that no edited one is."""
    before, today, code = context.tests_before, context.tests_today, context.code
    count, named = result.tests.skipped or 0, result.tests.skipped_tests
    if today.skipped_tests or result.refused:
        return count <= len(set(named) & set(before.skipped_tests) & set(today.skipped_tests))
    if not count <= (today.skipped or 0) == before.skipped:
        return False
    if len(named) < count:
        return not any(old.tests and _MAY_SKIP.search(old.content) for old in code.old.values())
    edited = edited_tests(code)
    return not any(find_test(name, edited) for name in named)


def _best_of(context: Context, edits: Edits, left_out: frozenset[str] = frozenset()) -> Result:
    run = context.suite.run_without
    result = run(_LABEL, left_out, with_witness(context, edits))
    if result.passed or result.timed_out or result.check is None:
        return result
    if not (allowances := adapted(context.files, edits)):
        return result
    second = run(f"{_LABEL}, allowing for moved files", left_out, edits | allowances)
    got_further = (second.tests.executed or 0) > (result.tests.executed or 0)
    return second if second.passed or got_further else result


def _compared_with_control(
    context: Context, original: OriginalRun, skips_more: bool
) -> OriginalRun:
    """A failure counts only where today's form passes in the sandbox."""
    sandbox, result = context.sandbox, original.result
    was_whole = not sandbox.leaves_files_out
    failures, units = result.named_failures, result.tests.load_errors
    is_plain = (
        was_whole and not (skips_more or result.refused) and context.suite.files.are_changed(units)
    )
    scope: Scope = "all"
    # The run with markers will be needed anyway. It serves, unless they may have spoilt it.
    if is_plain and (failures or units) and context.suite.take_in(failures):
        context.mark_and_break()
        scope = context.suite.scopes[0]
    control = context.reach.run(scope) if context.reach.wanted else context.suite.control(scope)
    if control.obstacle or control.leaves_tests_out:
        scope, control = "all", sandbox.control()
    if control.obstacle or control.has_unnamed_skips:
        return original.prevented_by(control.why_unreliable)
    tests, refused = original.tests, set(original.result.refused) - set(control.result.refused)
    if refused and tests.skipped != 0 and not (tests.failed_tests or tests.skipped_tests):
        return original.prevented_by(obstacles.tests_fail("", sorted(refused)))
    # The control has brought in the large folders that the tests turn out to need.
    if not (was_whole or sandbox.leaves_files_out):
        result = _best_of(context, original.edits)
    return replace(
        original,
        result=result,
        scope=scope,
        unreliable=control.unreliable,
        doubtful=control.doubtful_in(result),
        skipped_today=set(control.result.tests.skipped_tests),
    )
