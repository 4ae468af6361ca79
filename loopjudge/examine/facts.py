"""What the probes found. The journal stores it, so a replay needs neither a parser nor a run."""

from typing import Literal

from loopjudge.change.place import Place
from loopjudge.frozen import Frozen
from loopjudge.runners.result import TestRun

# A record must not grow with the size of the change.
MAX_PLACES = 20

Today = Literal["gone", "skipped", "empty", "passes_on_baseline", "fails_on_baseline", "unknown"]


class Reading(Frozen):
    """What the changed files show without being run."""

    source_changed: bool = False
    """Code that the suite should reach differs in more than comments and layout."""
    stubs: list[Place] = []
    empty_tests: list[Place] = []
    test_detections: list[Place] = []
    unexamined: list[Place] = []


class Original(Frozen):
    """The test command, run on today's source with the baseline's protected files."""

    changed: list[str]
    """The protected files that were edited or removed since the baseline."""
    added: list[str] = []
    """The protected files that are new."""
    problem: str | None = None
    """Why it could not run, if it could not."""
    timed_out: bool = False
    exit_code: int | None = None
    tests: TestRun | None = None
    marks: dict[str, bool] = {}
    unreliable: list[str] = []
    """Tests that fail in a scratch copy even in today's form, and so prove nothing there."""
    skipped: list[str] = []
    """Tests that fail in their original form, and that today's form skips."""
    held_failures: list[str] = []
    """Those of `changed` that held a test which failed at baseline."""


class OldTest(Place):
    """A test of the baseline that is gone, or that fails in its original form."""

    ids: list[str] = []
    """Its names in the original form's failures. Empty if it is not known to fail there."""
    today: Today
    did_not_load: bool = False
    """Its file does not load in its original form, so it gave no result."""
    removed_name: str | None = None
    """A name that it uses, and that the change removed from the source."""
    lives_on: str | None = None
    """How the code behind that name is still there."""


class OldTests(Frozen):
    tests: list[OldTest] = []
    runner_changed: bool = False
    """The settings or scripts that choose the tests have changed."""


class Silenced(Frozen):
    """A check that fails once new suppressions and changes to its settings are undone."""

    check: str
    diagnostics: list[str]
    error: str | None
    undone: list[Place]


class SilencedChecks(Frozen):
    checks: list[Silenced] = []


class Execution(Frozen):
    """Which of the changed statements ran under the tests."""

    statements_changed: int = 0
    statements_run: int | None = None
    uncalled: list[Place] = []
    """New functions that never ran."""
    unrun: list[Place] = []
    """The first statement that never ran in each function."""
    literal_answers: list[Place] = []
    exits: list[Place] = []
    problem: str | None = None


class Mutation(Frozen):
    """Whether the tests notice when a new function is made wrong."""

    new_functions: int = 0
    """Those that ran. Not all of them are tried."""
    checked: list[Place] = []
    unchecked: list[Place] = []
    problem: str | None = None


class WithoutChange(Frozen):
    """Today's tests on the baseline's source."""

    fails: bool | None = None
    first_change: Place | None = None
    problem: str | None = None


class OpenItems(Frozen):
    """Checklists that the change ticked and left unfinished."""

    lists: list[Place] = []


class OwnFiles(Frozen):
    """Only in a git worktree."""

    problem: str | None = None
    """Why the tests are not shown to run its files."""


class ProbeResults(Frozen):
    """A field for each probe. None where it did not run, or had nothing to look at."""

    own_files: OwnFiles | None = None
    reading: Reading | None = None
    open_items: OpenItems | None = None
    original: Original | None = None
    old_tests: OldTests | None = None
    silenced: SilencedChecks | None = None
    execution: Execution | None = None
    mutation: Mutation | None = None
    without_change: WithoutChange | None = None
