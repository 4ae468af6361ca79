import itertools
from dataclasses import fields

import pytest
from transitions import MachineError

from loopjudge.loop.judge.machine import Guards, apply_rule, build_machine


def by_the_manual(g):
    """The rule as the manual's table has it, written without the machine."""
    table = [
        (g.stop_requested, "user_stop"),
        (g.gate_passed and g.checkpoint_at_cap and not g.ships_at_cap, "max_iterations"),
        (g.unsafe, "safety"),
        (g.unrecoverable, "unrecoverable"),
        (g.ship_is_held, "override"),
        (not g.gate_passed, "no_evidence" if g.attempts_spent else None),
        (g.abort_filter_matches, "abort_if"),
        (g.only_a_person_remains or g.only_unexamined or g.only_old_failures, "needs_human"),
        (g.time_is_up and not g.can_ship, "time_limit"),
        (g.last_round and not g.can_ship, "max_iterations"),
        (g.evolutions_spent and not g.can_ship, "stuck"),
        (g.same_findings_twice, "needs_human"),
        (g.can_ship, "passed"),
        (g.failure_recurs, "recurring"),
        (True, "fixable"),
    ]
    return next(cause for matches, cause in table if matches)


def test_every_combination_of_the_guards():
    verdicts = {"passed": "SHIP", "override": "SHIP", "recurring": "EVOLVE", "fixable": "FIX"}
    for values in itertools.product([False, True], repeat=len(fields(Guards))):
        guards = Guards(*values)
        row, cause = apply_rule(guards), by_the_manual(guards)
        expected = cause and (verdicts.get(cause, "ABORT"), cause)
        assert (row and (row.verdict, row.cause)) == expected, guards


def test_no_verdict_but_a_persons_can_skip_the_gate():
    machine = build_machine()
    with pytest.raises(MachineError):
        machine.dispatch("judge")
    assert set(machine.events) == {"run_gate", "judge"}
    for verdict in ("SHIP", "EVOLVE", "FIX"):
        ways = machine.get_transitions(dest=verdict)
        ways = [way for way in ways if [one.func for one in way.conditions] != ["ship_is_held"]]
        assert {way.source for way in ways} == {"verified"}


def test_a_guard_that_is_a_list_counts_as_true():
    assert apply_rule(Guards(gate_passed=True, can_ship=True, unsafe=["drops"])).cause == "safety"
