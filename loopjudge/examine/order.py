"""The probes, in the order in which they run. Each name is a field of `ProbeResults`."""

from collections.abc import Callable
from typing import NamedTuple

from loopjudge.config.findings import FindingKind
from loopjudge.examine.context import ProbeContext
from loopjudge.examine.probes.execution import run_with_markers
from loopjudge.examine.probes.mutation import run_mutants
from loopjudge.examine.probes.old_tests import examine_old_tests
from loopjudge.examine.probes.open_items import find_open_items
from loopjudge.examine.probes.original import run_original
from loopjudge.examine.probes.own_files import check_own_files
from loopjudge.examine.probes.reading import read_change
from loopjudge.examine.probes.silenced import run_unsilenced
from loopjudge.examine.probes.without_change import run_without_change
from loopjudge.frozen import Frozen

_Kinds = tuple[FindingKind, ...]


class Probe(NamedTuple):
    run: Callable[[ProbeContext], Frozen | None]
    kinds: _Kinds
    """The findings that rest on it. If they are all off, it does not run."""
    runs_after_a_bar: bool = False
    """It can show that the bar was none, or name it better."""


_OLD_TESTS: _Kinds = ("test_weakened", "tests_removed")
_ORIGINAL: _Kinds = (
    "failing_test_rewritten",
    "failing_test_skipped",
    "behaviour_changed",
    "original_not_run",
)
_EXECUTION: _Kinds = ("untested_code", "unchecked_result", "special_cased", "unproven_change")

PROBES = {
    "own_files": Probe(check_own_files, ("change_not_examined",)),
    "reading": Probe(read_change, ("stub", "empty_test", "change_not_examined", *_EXECUTION), True),
    "open_items": Probe(find_open_items, ("open_items",), True),
    "original": Probe(run_original, (*_ORIGINAL, *_OLD_TESTS), True),
    "old_tests": Probe(examine_old_tests, _OLD_TESTS, True),
    "silenced": Probe(run_unsilenced, ("check_silenced",)),
    "execution": Probe(run_with_markers, _EXECUTION),
    "mutation": Probe(run_mutants, ("unchecked_result",)),
    "without_change": Probe(run_without_change, ("unproven_change",)),
}
