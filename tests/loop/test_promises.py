"""Seeded properties."""

import json
import random

import pytest

from tests.loop_project import ABSENT, stamp


@pytest.mark.parametrize("seed", range(12))
def test_no_sequence_of_reports_runs_for_ever(project, seed):
    """The loop's counter never moves, its timestamp may be frozen, and it never passes."""
    rng, frozen, cap = random.Random(seed), stamp(), 4
    project.checkpoint(iteration=0, cap=cap)
    share_frozen, share_blocked = rng.choice([0, 0.5, 1]), rng.choice([0, 0.5, 0.8])
    # Each round may be corrected three times, and each verdict may follow four blocks.
    for number in range(cap * 4 * 5):
        fields = {"note": number, "timestamp": frozen if rng.random() < share_frozen else stamp()}
        if rng.random() < share_blocked:
            fields["test_exit_code"] = ABSENT
        project.report_failing(rng.sample("abcdefgh", rng.randrange(4)), **fields)
        if (verdict := project.decide()) == "ABORT":
            break
        assert verdict != "SHIP"
    assert verdict == "ABORT"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_no_prefix_of_a_report_ships(project, encoding):
    project.write("config.toml", "[rule]\nmax_blocked = 10000")
    project.report()
    whole = json.dumps(project.validation(note="é", critical_issues=["leak"])).encode(encoding)
    for end in range(0, len(whole), 1 if encoding == "utf-8" else 3):
        project.write("reports/validation.json", whole[:end])
        assert project.decide() == "BLOCKED"
    project.write("reports/validation.json", whole)
    assert project.decide() == "FIX"


def anything(rng, depth=0):
    keys = [
        "id",
        "passed",
        "passing",
        "issues",
        "severity",
        "functional",
        "criteria_status",
        "tests",
    ]
    leaves = [
        None,
        True,
        0,
        -1,
        1e308,
        float("inf"),
        "",
        "critical",
        "none",
        "\ud800",
        "\0",
        10**30,
    ]
    if depth < 3 and rng.random() < 0.5:
        items = [anything(rng, depth + 1) for _ in range(rng.randrange(3))]
        return items if rng.random() < 0.4 else {rng.choice(keys): item for item in items}
    return rng.choice(leaves)


def test_a_field_of_any_shape_gives_an_answer_and_a_red_run_never_ships(project):
    rng = random.Random(7)
    names = [*project.validation(), "dimensions", "issues", "critical_issues", "suggestions"]
    for task in range(200):
        project.checkpoint(request=task + 1)
        project.report_failing("a", **{name: anything(rng) for name in rng.sample(names, 2)})
        assert project.decide() in ("FIX", "BLOCKED", "ABORT")
