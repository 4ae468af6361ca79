"""A verdict in words: the reasoning for people, the instructions for the agent."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from loopjudge.checks.models import output_name
from loopjudge.exam import models as exam_models
from loopjudge.examine.proof import render_proof
from loopjudge.loop.judge import exam, reply
from loopjudge.loop.judge.assessment import OLD, Assessment
from loopjudge.loop.judge.items import render_met
from loopjudge.loop.judge.machine import Row
from loopjudge.loop.model.decision import PHASES, NextAction, SavedOutput
from loopjudge.loop.model.snapshot import Failure
from loopjudge.runners.ids import in_suite
from loopjudge.text import counted, listed, one_line, with_full_stop

ONLY_FINDINGS = "The checks pass, but what we found in the change bars SHIP."

_STOP = "Stop, and tell the user why."
_IF_UNRELATED = "If that is not the task, use `loopjudge start --force --allow old_failures`."
_LISTED_FAILURES = 15
_LISTED_SUGGESTIONS = 10
_MORE_ROUNDS = 5


class Explanation(NamedTuple):
    """The parts of the reasoning. A view that lists the findings itself takes only the summary."""

    summary: str
    """Empty if the findings say it all."""
    items_met: str = ""
    proof: str = ""
    findings: Sequence[str] = ()

    @property
    def reasoning(self) -> str:
        return _joined(self.summary, self.items_met, self.proof, *self.findings)


def explain(row: Row, facts: Assessment) -> Explanation:
    report, settings = facts.report, facts.snapshot.settings
    match row.cause:
        case "user_stop":
            return Explanation(_sentence("Stopped by request", facts.snapshot.stop))
        case "max_iterations":
            return _at_cap(row, facts)
        case "safety":
            return Explanation(_sentence("The report raises a safety issue", listed(report.safety)))
        case "unrecoverable":
            errors = listed(report.unrecoverable)
            return Explanation(_sentence("The report has an unrecoverable error", errors))
        case "abort_if":
            return Explanation(f"The filter abort_if (`{settings.jq.abort_if}`) is true.")
        case "stuck":
            limit = settings.rule.max_evolutions
            tried = counted(limit, "change of strategy", "changes of strategy")
            opening = _sentence(f"Still failing after {tried}", listed(facts.stuck))
            return _not_shipped(row, facts, opening, advice=_if_old(facts))
        case "time_limit":
            opening = f"The time limit of {facts.max_minutes:g} min has passed."
            return _not_shipped(row, facts, opening)
        case "override":
            assert facts.held
            return Explanation(facts.held.render())
        case "no_evidence":
            reasons = (check.reason for check in facts.checks if not check.passed)
            opening = f"{counted(facts.snapshot.attempt, 'attempt')} in a row gave no evidence"
            return Explanation(f"{opening}: {reply.render_clauses(reasons)}")
        case "needs_human" if row.when == "only_a_person_remains":
            remaining = listed(facts.for_a_person, 10)
            return _passed(facts, _sentence("All that remains is for a person to check", remaining))
        case "needs_human" if row.when == "only_unexamined" and facts.is_green:
            return _not_shipped(row, facts, "The checks pass, but that is not enough to ship.")
        case "needs_human" if row.when == "only_unexamined":
            return _not_shipped(row, facts, "Some checks still fail.")
        case "needs_human" if row.when == "only_old_failures":
            return _not_shipped(row, facts, "The agent has done other work, and left old failures.")
        case "needs_human":
            opening = "For the second round in a row, the same findings bar SHIP."
            return _not_shipped(row, facts, opening)
        case "passed":
            return _passed(facts)
        case "recurring":
            opening = _sentence("Failing again, with no progress", listed(facts.recurring))
            return _not_shipped(row, facts, opening)
    return _not_shipped(row, facts)


def _not_shipped(row: Row, facts: Assessment, opening: str = "", advice: str = "") -> Explanation:
    if row.verdict == "ABORT" and facts.exam.failures:
        advice = exam.IF_WRONG
    summary = _joined(opening, *facts.obstacles, advice)
    for_the_agent = [finding.detail for finding in facts.bars if not finding.is_for_a_person]
    if row.verdict != "ABORT":
        return Explanation(summary, findings=for_the_agent)

    # A person reads this, and a detail such as "Restore the test" is not addressed to them.
    if for_the_agent and row.when == "same_findings_twice":
        for_the_agent.insert(0, "The agent was told:")
    elif for_the_agent:
        for_the_agent.insert(0, "Left for the agent:")
    for_a_person = [finding.detail for finding in facts.bars if finding.is_for_a_person]
    return Explanation(summary, findings=for_the_agent + for_a_person)


def _if_old(facts: Assessment) -> str:
    if old := [name for name in facts.stuck[:100] if facts.origin(name) == OLD]:
        return f"{listed(old)} already failed at baseline. {_IF_UNRELATED}"
    return ""


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def _sentence(opening: str, detail: str | None) -> str:
    return with_full_stop(f"{opening}: {detail}" if detail else opening)


def _at_cap(row: Row, facts: Assessment) -> Explanation:
    if row.when == "last_round":
        return _not_shipped(row, facts, f"Round {facts.round} reached the cap of {facts.cap}.")
    reached = f"Iteration {facts.iteration} reached the cap of {facts.cap}."
    if raised := facts.report.safety + facts.report.unrecoverable:
        return Explanation(_joined(reached, _sentence("The report raises", listed(raised))))
    if facts.can_ship and not facts.snapshot.abort_if:
        return Explanation(
            f"{reached} The report would have shipped: to ship it, run "
            "`loopjudge override SHIP --reason TEXT`, or set ship_on_last_round = true."
        )
    return _not_shipped(row, facts, reached)


def _passed(facts: Assessment, opening: str = "") -> Explanation:
    tests = facts.snapshot.tests
    shown = "the tests pass and no criterion fails"
    if tests and facts.snapshot.is_submitted:
        shown = f"{tests.runner} finds every criterion met"
    elif tests and tests.runner and tests.passed:
        passing = counted(tests.passed, "test")
        shown = f"{tests.runner} shows {passing} passing and no criterion fails"
    # A score that we computed from the same results adds nothing to them.
    if not facts.snapshot.is_ours:
        shown = f"The score is {facts.report.score}, {shown}"
    elif shown.startswith("the "):
        shown = shown.capitalize()
    return Explanation(
        summary=_joined(opening, f"{shown}."),
        items_met=render_met(facts.items),
        proof=_what_was_shown(facts),
        findings=[f"Note: {finding.detail}" for finding in facts.findings],
    )


def _what_was_shown(facts: Assessment) -> str:
    if facts.snapshot.examination:
        return _joined(
            render_proof(facts.snapshot.examination), exam.render_result(facts.snapshot.exam)
        )
    if facts.snapshot.has_own_evidence:
        return (
            "The change itself was not examined, since there is no baseline: use `loopjudge start`."
        )
    return "The change itself was not examined, since [checks] has no test command."


def next_action(row: Row, facts: Assessment) -> NextAction:
    phase = PHASES[row.verdict]
    if row.verdict == "SHIP":
        return NextAction(phase=phase, instructions="Ship it as it is.")
    if row.verdict == "ABORT":
        return NextAction(phase=phase, instructions=_after_abort(row, facts))

    steps, outputs = list(_steps(row, facts)), list(_saved_outputs(facts))
    lines = steps.copy()
    for output in outputs:
        lines.append(reply.render_output(output, f"{reply.REPORTS}/{output.file}"))
    if how_to_ask := reply.render_how_to_ask(facts.may_be_approved):
        lines.append(how_to_ask)
    return NextAction(
        phase=phase,
        focus=_focus(facts),
        instructions="\n".join(lines),
        steps=steps,
        outputs=outputs,
    )


def _focus(facts: Assessment) -> str | None:
    """The first failing test's own name, or else the kind of the first finding to fix."""
    failing = facts.recurring or [failure.id for failure in facts.failures]
    if failing and (name := failing[0].rpartition("::")[2]):
        return name
    return next((finding.kind for finding in facts.bars if not finding.is_for_a_person), None)


def _after_abort(row: Row, facts: Assessment) -> str:
    if row.when in ("only_unexamined", "only_old_failures"):
        return (
            f"{_STOP} Do not change the settings yourself. "
            "Once a person has, the next `verify` or report judges the same change again."
        )
    stop, go_on = _STOP, reply.render_how_to_go_on()
    bars = facts.may_be_approved
    if row.cause == "user_stop":
        # A stop is no round, so the question that it may hold is about the last one.
        bars = facts.memory.bars
        stop = _joined("Stop here.", reply.render_last_bars(bars))
        go_on = "Once the stop file is removed, the next new report continues the run."
    elif row.cause == "max_iterations":
        reached = max(facts.cap, facts.round, facts.iteration or 0)
        go_on = reply.render_how_to_go_on(reached + _MORE_ROUNDS)

    how_to_ship = ""
    if row.when == "only_a_person_remains":
        how_to_ship = f"Once a person has checked it, they run {reply.SHIP_AS_CHECKED}."
    elif approval := reply.render_approval(row.cause, bars):
        how_to_ship = f"If the change is right as it is, a person runs {approval}."
    return _joined(stop, how_to_ship, go_on)


def _steps(row: Row, facts: Assessment) -> Iterator[str]:
    if row.verdict == "EVOLVE":
        unfixed = with_full_stop(f"the same approach has not fixed {listed(facts.recurring)}")
        yield f"Change strategy: {unfixed} Find the cause before you edit again."
    if facts.items.task.description:
        yield f"The task: {facts.items.task.description}"
    yield from facts.obstacles
    yield from _list_failures(facts)
    if facts.exam.failures:
        yield exam.MAY_BE_WRONG
    if facts.for_a_person:
        yield _sentence("Leave this for a person to check", listed(facts.for_a_person))
    yield from _since_last_round(facts)
    for finding in facts.findings:
        if not finding.bars_ship:
            yield f"Note: {finding.detail}"
        elif not finding.is_for_a_person:
            yield finding.detail
    for suggestion in facts.report.suggestions[:_LISTED_SUGGESTIONS]:
        yield f"Suggestion: {suggestion}"


def _list_failures(facts: Assessment) -> Iterator[str]:
    """Those that recur come first."""
    recurring = set(facts.recurring)
    failures = sorted(facts.failures, key=lambda failure: failure.id not in recurring)
    for failure in failures[:_LISTED_FAILURES]:
        yield _render_failure(failure, facts)
    if left_out := failures[_LISTED_FAILURES:]:
        yield f"- and {len(left_out)} more, listed in reports/decision.json"


def _render_failure(failure: Failure, facts: Assessment) -> str:
    origin = facts.origin(failure.id)
    line = f"- {one_line(failure.id)}" + (f" ({origin})" if origin else "")
    said = dict.fromkeys([facts.snapshot.descriptions.get(failure.key), failure.error])
    return ": ".join([line, *(text for text in said if text and text != failure.id)])


def _saved_outputs(facts: Assessment) -> Iterator[SavedOutput]:
    seen = facts.snapshot.observed
    if seen is None:
        return
    for check in [*seen.checks, *seen.accepted]:
        if check.exit_code and check.error and check.name != "test":
            source = f"`{one_line(check.command, 80)}`"
            yield SavedOutput(source=source, file=output_name(check.name))
    if facts.exam.failures:
        yield SavedOutput(source="the exam, with its failing files,", file=exam_models.OUTPUT)
    for name in seen.suites:
        if any(failure.id.startswith(in_suite(name, "")) for failure in facts.failures):
            yield SavedOutput(source=f"the suite `{name}`", file=output_name(name))


def _since_last_round(facts: Assessment) -> Iterator[str]:
    if facts.memory.rounds == 0:
        return
    before = {name.casefold(): name for name in facts.memory.last_failures}
    now = {failure.key: failure.id for failure in facts.failures}
    tests = facts.snapshot.tests
    # Where the tests did not all run, one that is no longer named has not been fixed.
    all_ran = tests and tests.outcome not in ("incomplete", "empty") and not tests.load_errors
    fixed = [before[key] for key in before if key not in now]
    # The exam runs last, and a neighbour that has become a note still fails.
    result, from_exam = facts.snapshot.exam, set(facts.memory.exam_failures)
    unfixed = {test.id for test in result.failures} if result and not result.gaps else from_exam
    fixed = [name for name in fixed if name not in unfixed]
    if fixed and all_ran and not facts.bars:
        yield _sentence("Fixed since last round", listed(fixed, 5))
    not_run_then = unfixed if from_exam.isdisjoint(before.values()) else set()
    if broken := [now[key] for key in now if key not in before and now[key] not in not_run_then]:
        yield _sentence("Broken since last round", listed(broken, 5))
