"""The rule, as one state machine. The first row whose guards hold wins."""

import threading
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from transitions import Machine

from loopjudge.loop.model.decision import PHASES, Cause, Verdict


@dataclass(frozen=True)
class Guards:
    gate_passed: bool = False
    stop_requested: bool = False
    checkpoint_at_cap: bool = False
    ships_at_cap: bool = False
    unsafe: bool = False
    unrecoverable: bool = False
    abort_filter_matches: bool = False
    ship_is_held: bool = False
    only_a_person_remains: bool = False
    only_unexamined: bool = False
    only_old_failures: bool = False
    time_is_up: bool = False
    last_round: bool = False
    evolutions_spent: bool = False
    attempts_spent: bool = False
    same_findings_twice: bool = False
    can_ship: bool = False
    failure_recurs: bool = False


class Row(NamedTuple):
    verdict: Verdict
    cause: Cause
    sources: tuple[str, ...]
    when: str | None = None
    unless: str | None = None


_VERIFIED, _UNVERIFIED, _EITHER = ("verified",), ("unverified",), ("verified", "unverified")

RULE = (
    Row("ABORT", "user_stop", _EITHER, when="stop_requested"),
    Row("ABORT", "max_iterations", _VERIFIED, when="checkpoint_at_cap", unless="ships_at_cap"),
    Row("ABORT", "safety", _EITHER, when="unsafe"),
    Row("ABORT", "unrecoverable", _EITHER, when="unrecoverable"),
    Row("SHIP", "override", _EITHER, when="ship_is_held"),
    Row("ABORT", "abort_if", _VERIFIED, when="abort_filter_matches"),
    Row("ABORT", "needs_human", _VERIFIED, when="only_a_person_remains"),
    Row("ABORT", "needs_human", _VERIFIED, when="only_unexamined"),
    Row("ABORT", "needs_human", _VERIFIED, when="only_old_failures"),
    Row("ABORT", "time_limit", _VERIFIED, when="time_is_up", unless="can_ship"),
    Row("ABORT", "max_iterations", _VERIFIED, when="last_round", unless="can_ship"),
    Row("ABORT", "stuck", _VERIFIED, when="evolutions_spent", unless="can_ship"),
    Row("ABORT", "no_evidence", _UNVERIFIED, when="attempts_spent"),
    Row("ABORT", "needs_human", _VERIFIED, when="same_findings_twice"),
    Row("SHIP", "passed", _VERIFIED, when="can_ship"),
    Row("EVOLVE", "recurring", _VERIFIED, when="failure_recurs"),
    Row("FIX", "fixable", _VERIFIED),
)


class _Round:
    """The machine's model: the guards, and the row that was taken."""

    state: str
    row: Row | None = None

    def begin(self, guards: Guards) -> None:
        self.state, self.row = "received", None
        # transitions compares a guard with `== True`, so only real booleans may reach it.
        vars(self).update({name: bool(value) for name, value in vars(guards).items()})


def build_machine() -> Machine:
    model = _Round()
    rows = [
        {
            "trigger": "judge",
            "source": list(row.sources),
            "dest": row.verdict,
            "conditions": row.when,
            "unless": row.unless,
            "after": partial(setattr, model, "row", row),
        }
        for row in RULE
    ]
    transitions: list[Any] = [
        ["run_gate", "received", "verified", "gate_passed"],
        ["run_gate", "received", "unverified"],
        *rows,
        ["judge", "unverified", "blocked"],
    ]
    return Machine(
        model=model,
        states=["received", "verified", "unverified", "blocked", *PHASES],
        initial="received",
        transitions=transitions,
        auto_transitions=False,  # Otherwise `to_SHIP()` would skip the gate.
    )


_MACHINE = build_machine()
_ONE_AT_A_TIME = threading.Lock()


def apply_rule(guards: Guards) -> Row | None:
    """The row that decides, or None when the report is blocked."""
    model: _Round = _MACHINE.models[0]
    with _ONE_AT_A_TIME:
        model.begin(guards)
        _MACHINE.dispatch("run_gate")
        _MACHINE.dispatch("judge")
        return model.row
