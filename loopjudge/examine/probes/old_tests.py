"""What became of each test that is gone, or that fails in its original form."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePosixPath

from loopjudge.change.code import CodeChange
from loopjudge.change.removed import RemovedNames
from loopjudge.change.tests import Located, find_test
from loopjudge.checks.models import WHOLE_COMMAND, Observation
from loopjudge.examine.context import ProbeContext
from loopjudge.examine.facts import OldTest, OldTests, Original, Today
from loopjudge.examine.probes.without_change import test_old_source
from loopjudge.languages.edits import with_tests_replaced
from loopjudge.languages.models import Source, Test
from loopjudge.project.classify.manifests import is_manifest
from loopjudge.project.classify.protected import configures_runner
from loopjudge.project.edits import Edits, Version
from loopjudge.project.tree.blobs import REGULAR
from loopjudge.runners.ids import is_in_unit
from loopjudge.runners.result import TestRun
from loopjudge.sandbox.workspace import Result
from loopjudge.text import one_line, printable

_MAX_TESTS = 200
_CALL_DOES_NOT_FIT = re.compile(
    r"(?:positional|keyword(?:-only)?|not enough|too many|wrong number of|takes \d+) argument"
    r"|missing keyword|cannot be applied to given types"
)


def examine_old_tests(context: ProbeContext) -> OldTests | None:
    code, original = context.code, context.results.original
    if code is None or original is None or original.problem:
        return None
    scripts = code.changes.protection.scripts
    return OldTests(
        tests=list(_Examination(context, code, original).tests()),
        runner_changed=any(
            configures_runner(path) or is_manifest(path) or path in scripts
            for path in original.changed + original.added
        ),
    )


class _Examination:
    def __init__(self, context: ProbeContext, code: CodeChange, original: Original) -> None:
        self._context, self._code, self._removed = context, code, RemovedNames(code)
        self._after, before = original.tests or TestRun(), context.baseline.seen.tests or TestRun()
        self._changed = original.changed
        self._has_new = any(old is None for old, _ in code.tests)
        self._today = {old: new for old, new in code.tests if old}
        excused = {*original.unreliable, *before.failed_tests}
        self._failed = {
            test: error
            for test, error in _failures(self._after, original.marks).items()
            if test not in excused and (context.baseline.seen.is_green or before.runner)
        }
        self._stopped = self._after.outcome != "green" and not (self._after.passed or self._failed)
        if self._stopped and not self._after.runner and context.baseline.seen.is_green:
            self._stopped = not self._after.is_green(original.exit_code)
            self._failed = dict.fromkeys([WHOLE_COMMAND] * self._stopped, "")
        if not original.unreliable:
            self._failed |= {
                test: error
                for test, error in self._old_forms_alone().items()
                if test not in excused
            }

    def tests(self) -> Iterator[OldTest]:
        ids: dict[Located, list[str]] = {}
        for test_id in list(self._failed)[:_MAX_TESTS]:
            if old := find_test(test_id, list(self._today)) or self._likely_owner(test_id):
                ids.setdefault(old, []).append(test_id)
            else:
                file = self._file_of(test_id)
                is_gone = self._is_gone(test_id, file)
                today: Today = "gone" if is_gone else self._on_old_source([test_id], None, None)
                yield OldTest(file=file, name=test_id, ids=[test_id], today=today)
        lost = [
            old
            for old, new in self._today.items()
            if old not in ids and not _is_idle(old)
            if new is None or (_is_idle(new) and self._did_not_load(old))
        ]
        for old in [*ids, *lost][:_MAX_TESTS]:
            yield self._describe(old, ids.get(old, []))

    def _likely_owner(self, test_id: str) -> Located | None:
        """Some runners name assertions, not tests. A test that no longer runs may have made it."""
        lost = [
            old
            for old, new in self._today.items()
            if not _is_idle(old) and (new is None or _is_idle(new))
        ]
        holding = [old for old in lost if test_id in old.test.literals]
        idle = [old for old in lost if self._today[old]]
        is_only_removal = not self._edited and not any(map(self._removed.used_by, lost))
        return next(iter(holding or idle or (lost if is_only_removal else [])), None)

    def _is_gone(self, test_id: str, file: str) -> bool:
        """For a test that we cannot find: its file was removed, and no new one has its title."""
        changes, title = self._code.changes, re.split(r" [>›] |::|: ", test_id)[-1]
        today = (changes.new(path) or b"" for path in changes.paths if self._code.is_test(path))
        is_removed = file in self._code.old and file not in changes.today
        return is_removed and not any(title.encode(errors="replace") in text for text in today)

    def _file_of(self, test_id: str) -> str:
        title, old = test_id.encode(errors="replace"), self._code.changes.old
        holders = [path for path in self._changed if title in (old(path) or b"")] or self._changed
        return holders[0] if len(holders) == 1 else ""

    def _describe(self, old: Located, ids: list[str]) -> OldTest:
        new, removed = self._today[old], self._removed.used_by(old)
        # It failed for another reason than a module's name, so that module has only moved.
        is_module = removed in {PurePosixPath(path).stem for path in self._code.old}
        if removed and is_module and new and ids and removed not in self._failed[ids[0]]:
            removed = None
        today: Today = "gone"
        if new and _is_idle(new):
            today = "skipped" if new.test.is_skipped else "empty"
        elif new:
            today = self._on_old_source(ids, old, new)
        elif removed is None and self._follows_a_new_signature(old, ids):
            today = "fails_on_baseline"
        return OldTest(
            file=printable((new or old).path),
            line=(new or old).test.line,
            name=one_line(old.test.name, 200),
            detail=self._failed[ids[0]] if ids else "",
            ids=ids[:20],
            today=today,
            did_not_load=not ids and self._did_not_load(old),
            removed_name=removed and one_line(removed),
            lives_on=self._removed.lives_on(removed) if removed and new is None else None,
        )

    def _follows_a_new_signature(self, old: Located, ids: list[str]) -> bool:
        """Its call no longer fits, and a new test in its file calls the same function."""
        error = self._failed[ids[0]] if ids else self._did_not_load(old) and self._after.first_error
        edited = {one.function.name for one in self._code.functions if one.was and one.statements}
        return bool(_CALL_DOES_NOT_FIT.search(error or "")) and any(
            new.path == old.path and not _is_idle(new) and edited & old.test.names & new.test.names
            for was, new in self._code.tests
            if new and was is None
        )

    def _did_not_load(self, old: Located) -> bool:
        return self._stopped or any(is_in_unit(old.path, one) for one in self._after.load_errors)

    def _old_forms_alone(self) -> dict[str, str]:
        """Where an old file no longer loads, its edited tests are put into today's file instead."""
        swaps = [
            (new, old)
            for old, new in self._edited
            if self._did_not_load(old) and not self._removed.used_by(old)
            if old.test.names <= self._code.new[new.path].names | {old.test.name}
        ]
        if not swaps:
            return {}
        edits = self._code.changes.replacing(_swapped(swaps, self._code.new, self._code.old))
        return _failures(
            self._context.suite.run("test of the edited tests as they were", "all", edits).tests
        )

    def _on_old_source(self, ids: list[str], old: Located | None, new: Located | None) -> Today:
        """How today's form of a test does on the baseline's source."""
        result, failed = self._todays_files
        if new and not self._has_run(result, new.path) and old and (old, new) in self._portable:
            result, failed = self._todays_forms_alone
            has_run = self._has_run(result, old.path, self._context.baseline.seen)
        elif old is None and self._edited and self._edited == self._portable and self._has_new:
            # Its failure could not be told from those of the new tests.
            result, failed = self._todays_forms_alone
            has_run = self._has_run(result, None, self._context.baseline.seen)
        else:
            has_run = self._has_run(result, new.path if new else None)
        for test_id, test in failed.items():
            # One that we cannot find in the files may live on under another title.
            if test_id in ids or (test == new and (new or test_id not in self._failed)):
                return "fails_on_baseline"
        is_known = has_run and len(result.tests.failed_tests) <= _MAX_TESTS
        return "passes_on_baseline" if is_known and self._fail_anyway.isdisjoint(ids) else "unknown"

    def _has_run(self, result: Result, path: str | None, whole: Observation | None = None) -> bool:
        """The run reached every test of the file."""
        tests, expected = result.tests, (whole or self._context.seen).tests or TestRun()
        if tests.load_errors:
            has_loaded = path and not any(is_in_unit(path, unit) for unit in tests.load_errors)
            return bool(has_loaded and tests.passed)
        ran_all = (tests.executed or 0) >= (expected.executed or 0)
        return result.passed or (tests.outcome in ("green", "red") and ran_all)

    @cached_property
    def _edited(self) -> list[tuple[Located, Located]]:
        return [
            (old, new)
            for old, new in self._today.items()
            if new and not _is_idle(new) and old.test.tokens != new.test.tokens
        ]

    @cached_property
    def _portable(self) -> list[tuple[Located, Located]]:
        """Edited tests that use nothing new from the source."""
        return [pair for pair in self._edited if self._removed.added.isdisjoint(pair[1].test.names)]

    @cached_property
    def _todays_files(self) -> tuple[Result, dict[str, Located | None]]:
        return self._with_failures(test_old_source(self._context, self._code, "all"))

    @cached_property
    def _todays_forms_alone(self) -> tuple[Result, dict[str, Located | None]]:
        """Today's file may need new source to load. Its edited tests alone may not."""
        swapped = _swapped(self._portable, self._code.old, self._code.new)
        edits = self._baseline | {path: Version(REGULAR, text) for path, text in swapped.items()}
        label = "test of the edited tests on the baseline's source"
        return self._with_failures(self._context.workspace.test(label, edits))

    def _with_failures(self, result: Result) -> tuple[Result, dict[str, Located | None]]:
        failed = list(_failures(result.tests, result.check.marks if result.check else {}))
        todays = [new for _, new in self._code.tests if new]
        return result, {test: find_test(test, todays) for test in failed[:_MAX_TESTS]}

    @cached_property
    def _baseline(self) -> Edits:
        changes = self._code.changes
        kept = [path for path in changes.paths if changes.old(path) is not None]
        return changes.undoing(kept + changes.hidden) or {}

    @cached_property
    def _fail_anyway(self) -> set[str]:
        """Old tests that now fail on the old source too, as after an update of a dependency."""
        result = self._context.workspace.test("test at baseline, to compare", self._baseline)
        return set(result.tests.failed_tests or (() if result.passed else self._failed))


def _is_idle(one: Located) -> bool:
    return one.test.is_skipped or one.test.is_empty


def _failures(tests: TestRun, marks: dict[str, bool] | None = None) -> dict[str, str]:
    """The failed tests, each with its error. A file that did not load is none."""
    failed = [test for test in tests.failed_tests if test not in tests.load_errors]
    failed += [name for name, passed in (marks or {}).items() if not passed]
    return {test: tests.errors.get(test, "") for test in failed}


def _swapped(
    pairs: list[tuple[Located, Located]], ours: dict[str, Source], theirs: dict[str, Source]
) -> dict[str, bytes]:
    """The files of each pair's first test, with the second test in its place."""
    by_file: dict[str, dict[Test, bytes]] = {}
    for one, other in pairs:
        text = theirs[other.path].content[other.test.start : other.test.end]
        by_file.setdefault(one.path, {})[one.test] = text
    return {path: with_tests_replaced(ours[path], texts) for path, texts in by_file.items()}
