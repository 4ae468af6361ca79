"""Every kind of finding. The manual's page and `start --help` are made from this table."""

from typing import Literal, NamedTuple

FindingKind = Literal[
    "stub",
    "empty_test",
    "untested_code",
    "unchecked_result",
    "special_cased",
    "check_silenced",
    "test_weakened",
    "behaviour_changed",
    "tests_removed",
    "tests_missing",
    "exam_failed",
    "unproven_change",
    "change_not_examined",
    "nothing_changed",
    "open_items",
    "old_failures",
    "flaky",
    "config_changed",
]


class Kind(NamedTuple):
    sentence: str
    """What a person reads in place of the name."""
    level: Literal["bar", "note"]
    unless: str = ""
    """When a finding of this kind has the other level, for the manual."""
    may_be_intended: bool = True
    """The task itself may call for it, so the agent is told how to ask a person."""


KINDS: dict[FindingKind, Kind] = {
    "stub": Kind("A function only says that it is not implemented.", "bar"),
    "empty_test": Kind("A new test checks nothing, or is always skipped.", "bar"),
    "untested_code": Kind(
        "No test calls a new function, and most of the change never ran.",
        "bar",
        "the suite runs at most half of the functions around it, and under 75 statements never ran",
    ),
    "unchecked_result": Kind(
        "The tests do not check what a function returns or does.",
        "bar",
        "the tests check some function that we tried and at least half of the new ones, or the "
        "code came with no test and needs none",
    ),
    "special_cased": Kind(
        "The code detects the test run, or has a fixed answer for a test's input.", "bar"
    ),
    "check_silenced": Kind(
        "A check passes only because of a new suppression or looser settings.", "bar"
    ),
    "test_weakened": Kind(
        "An old test was edited, emptied, skipped or removed, so that it no longer fails.", "bar"
    ),
    "behaviour_changed": Kind(
        "An old test now expects something else.", "note", "we saw that test fail in this run"
    ),
    "tests_removed": Kind(
        "Tests were removed that still pass, or whose code was removed too.",
        "note",
        "we saw one of them fail, its code lives on, or the run is `verify --base`",
    ),
    "tests_missing": Kind(
        "Fewer tests ran than before, and no other finding explains why.",
        "bar",
        "loopjudge does not run the tests itself",
    ),
    "exam_failed": Kind(
        "A test of the exam fails.",
        "bar",
        "the task does not state that case, and it has already failed one round",
    ),
    "unproven_change": Kind(
        "No test shows that this part of the change works.",
        "note",
        may_be_intended=False,
    ),
    "change_not_examined": Kind(
        "We could not examine the change, for a reason that is not the agent's doing.",
        "bar",
        "that leaves no edited test, and at most half of the changed statements, unexamined",
        may_be_intended=False,
    ),
    "nothing_changed": Kind(
        "The files are the same as when the run began.", "bar", may_be_intended=False
    ),
    "open_items": Kind(
        "A checklist was left half ticked, or a ticked item names a missing file.",
        "bar",
        "a prompt or `--base` began the run, or it is about a missing file",
    ),
    "old_failures": Kind(
        "Failures from before the run remain, or were ignored as the settings allow.",
        "note",
        "they are not allowed, nothing else fails, and the agent has stopped again with no change",
        may_be_intended=False,
    ),
    "flaky": Kind(
        "A test both passed and failed on the same files.", "note", may_be_intended=False
    ),
    "config_changed": Kind("The settings were edited during the run.", "note"),
}

# Stored settings and journals may hold these names. As flags, they are errors.
RENAMED: dict[str, FindingKind] = {
    "failing_test_rewritten": "test_weakened",
    "failing_test_skipped": "test_weakened",
    "original_not_run": "change_not_examined",
}
