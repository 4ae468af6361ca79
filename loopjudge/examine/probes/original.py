"""The original form: today's source, tested by the baseline's protected files."""

import re
from collections.abc import Callable

from loopjudge.change.archive import BaselineFiles, as_text, read_now
from loopjudge.change.baseline import Baseline
from loopjudge.change.changeset import ChangeSet
from loopjudge.change.code import CodeChange
from loopjudge.examine.context import ProbeContext
from loopjudge.examine.facts import Original
from loopjudge.examine.probes.moved_source import adapted
from loopjudge.examine.probes.original_doubts import could_hide_a_failure, doubt_about
from loopjudge.languages.edits import with_tests_of
from loopjudge.project.classify import manifests
from loopjudge.project.classify.protected import configures_runner, is_build_file
from loopjudge.project.edits import Edits, Version
from loopjudge.project.tree.blobs import REGULAR
from loopjudge.runners.ids import without_suite
from loopjudge.runners.result import TestRun
from loopjudge.sandbox.workspace import Result, Workspace
from loopjudge.text import printable

_LABEL = "test in its original form"
_MAX_NAMED = 50
# Unless it is verbose, pytest does not say which tests it skipped.
_NAME_EACH_TEST = "-o verbosity_test_cases=1"


def run_original(context: ProbeContext) -> Original | None:
    """None when no protected file differs from the baseline in a way that could hide a failure."""
    baseline, changes = context.baseline, context.changes
    if changes is None:
        return Original(changed=[], problem="the baseline's files are no longer stored")
    past = changes.past
    edits, lost = _restoring(changes, changes.test_command)
    edits |= _restoring_inline_tests(context.code) if context.code else {}
    changed = sorted(path for path in [*edits, *lost] if path in past.files)
    added = sorted(path for path in edits if path not in past.files)
    if not changed and not (_had_tests(baseline, changes) and _additions_matter(added, baseline)):
        return None
    original = Original(
        changed=_named(changed),
        added=_named(added),
        held_failures=_named(_holding_failures(changed, past, baseline.seen.tests)),
    )
    if lost:
        problem: str | None = f"the old {printable(lost[0])} is no longer stored"
    else:
        original = _tested(original, context.workspace, edits, lambda: adapted(changes, edits))
        problem = original.problem or doubt_about(original, context, changes, edits)
    if problem is None:
        return original
    risky = could_hide_a_failure(changed + added, context, changes)
    harmless = [path for path in changed + added if path not in risky]
    update = {"problem": problem, "changed": _named(risky), "added": _named(harmless)}
    return original.model_copy(update=update)


def _named(paths: list[str]) -> list[str]:
    """For the journal, which cannot hold a name that is not UTF-8."""
    return [printable(path) for path in paths[:_MAX_NAMED]]


def _restoring(changes: ChangeSet, command: str) -> tuple[Edits, list[str]]:
    """The edits that bring the protected files back, and the files that cannot be."""
    edits: Edits = {}
    lost = []
    past, protection = changes.past, changes.protection
    had_build = any(is_build_file(path) for path in past.files if "/" not in path)
    for path in changes.paths + changes.hidden:
        is_whole = protection.covers(path)
        if not is_whole and not protection.covers_settings(path):
            continue
        old = past.version(path) if path in past.files else None
        if old is None and path in past.files:
            lost.append(path)
        elif not is_whole:
            new = read_now(changes.root, path)
            edits |= _restoring_settings(path, past.read(path), new, command)
        elif old is not None:
            edits[path] = old
        # A new project, or a new folder of source, may bring the file that builds it.
        elif not is_build_file(path) or (had_build and "/" not in path):
            edits[path] = None
    return edits, lost


def _restoring_inline_tests(code: CodeChange) -> Edits:
    """Rust keeps tests inside the source."""
    edited = {
        old.path
        for old, new in code.tests
        if old and not code.is_test(old.path) and old.path in code.new
        if new is None
        or (old.test.tokens, old.test.is_skipped) != (new.test.tokens, new.test.is_skipped)
    }
    return code.changes.replacing(
        {path: with_tests_of(code.new[path], code.old[path]) for path in edited}
    )


def _restoring_settings(path: str, old: bytes | None, new: bytes | None, command: str) -> Edits:
    if new is None:
        had_settings = manifests.with_test_settings(path, as_text(old), "", command)
        return {path: Version(REGULAR, old)} if old and had_settings else {}
    text = manifests.with_test_settings(path, as_text(old), as_text(new), command)
    content = text.encode(errors="surrogateescape")
    return {} if content == new else {path: Version(REGULAR, content)}


def _had_tests(baseline: Baseline, changes: ChangeSet) -> bool:
    tests, covers = baseline.seen.tests or TestRun(), changes.protection.covers
    has_file = any(covers(path) or path in tests.load_errors for path in changes.past.files)
    return has_file or bool(tests.executed)


def _additions_matter(added: list[str], baseline: Baseline) -> bool:
    """A new test can hide a failure too, by patching the code as it is loaded."""
    return any(
        not baseline.seen.is_green or configures_runner(path) or manifests.is_manifest(path)
        for path in added
    )


def _tested(
    original: Original, workspace: Workspace, edits: Edits, adapt: Callable[[], Edits]
) -> Original:
    """A failure counts only where today's form passes in a copy: else the copy is to blame."""
    result = _best_of(workspace, edits, adapt)
    control = None
    if not result.passed and not result.problem:
        option = _NAME_EACH_TEST if result.tests.has_runner("pytest") else ""
        control = workspace.test("test in today's form, to compare", {}, option)
    last = control or result
    if not last.passed and not last.timed_out and workspace.widen():
        return _tested(original, workspace, edits, adapt)
    problem, unreliable = result.problem, []
    if control and not control.passed:
        unreliable = control.tests.failed_tests
        if control.problem or not control.tests.passed:
            cause = control.problem or control.tests.first_error or "it gives no result"
            problem = f"the test command does not work in a copy of the project ({cause})"
    exit_code = result.check.exit_code if result.check else None
    skipped = set(control.tests.skipped_tests if control else ())
    return original.model_copy(
        update={
            "problem": problem,
            "timed_out": result.timed_out,
            "exit_code": exit_code,
            "tests": result.tests,
            "marks": result.check.marks if result.check else {},
            "unreliable": unreliable,
            "skipped": [test for test in result.tests.failed_tests if test in skipped],
        }
    )


def _best_of(workspace: Workspace, edits: Edits, adapt: Callable[[], Edits]) -> Result:
    def test(label: str, edits: Edits) -> Result:
        result = workspace.test(label, edits)
        return result._replace(tests=workspace.completed(result.tests, edits))

    result = test(_LABEL, edits)
    if result.passed or result.timed_out or not (more := adapt()):
        return result
    second = test(f"{_LABEL}, allowing for moved and new source", edits | more)
    got_further = (second.tests.executed or 0) > (result.tests.executed or 0)
    return second if second.passed or got_further else result


def _holding_failures(paths: list[str], past: BaselineFiles, before: TestRun | None) -> list[str]:
    """By the path in a failed test's id, or, where ids have no path, by its name in the file."""
    failed = before.failed_tests if before else []
    by_name = [test for test in failed if not any(_names_file(test, path) for path in past.files)]
    names = {name for test in by_name for name in _names(test)}
    return [
        path
        for path in paths
        if any(_names_file(test, path) for test in failed)
        or (names and any(map(as_text(past.read(path)).__contains__, names)))
    ]


def _names_file(test: str, path: str) -> bool:
    name = path.rpartition("/")[2]
    if "." not in name or name not in test:
        return False
    return any(f"/{path}".endswith(f"/{word}") for word in re.findall(r"[\w./-]+\.\w+", test))


def _names(test: str) -> list[str]:
    """How the test may be spelt in its file: its title, or its function's name."""
    title = re.split(r" [>›] |::", without_suite(test))[-1]
    words = re.findall(r"\w+", title)
    functions = [word for word in words if re.match(r"[Tt]est\w", word) and word != "tests"]
    return [title, *(functions[-1:] or [" ".join(title.split()[-2:]).rpartition(".")[2]])]
