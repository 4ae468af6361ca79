"""A verdict in words: the reasoning for people, the instructions for the agent."""

from collections.abc import Iterator

from loopjudge.checks.models import output_name
from loopjudge.examine.proof import render_proof
from loopjudge.findings.finding import bars_of
from loopjudge.loop.judge.assessment import OLD, Assessment
from loopjudge.loop.judge.items import render_met
from loopjudge.loop.judge.machine import Row
from loopjudge.loop.judge.reply import REPORTS, render_how_to_approve, render_how_to_ask
from loopjudge.loop.model.decision import PHASES, NextAction
from loopjudge.loop.model.snapshot import Failure
from loopjudge.runners.ids import in_suite
from loopjudge.text import counted, listed, one_line

GO_ON = (
    "`loopjudge start` begins a new run; `loopjudge override FIX --reason ...` continues this one."
)
IF_DONE = 'When it is done, a person runs `loopjudge override SHIP --reason "checked"`.'
AFTER_THE_CURE = (
    "Once a person has changed the setting, the next `verify` or report is judged anew."
)
IF_UNRELATED = "If that is not the task, use `loopjudge start --force --allow old_failures`."

_LISTED_FAILURES = 15


def render_reasoning(row: Row, facts: Assessment) -> str:
    bars = [finding for finding in facts.bars if not finding.is_for_a_person] or facts.bars
    in_the_way = " ".join([*facts.obstacles, *(finding.detail for finding in bars)])
    report, rule = facts.report, facts.snapshot.settings.rule
    match row.cause:
        case "user_stop":
            return _sentence("Stopped by request", facts.snapshot.stop)
        case "max_iterations":
            return _at_cap(row, facts, in_the_way)
        case "safety":
            return _sentence("The report raises a safety issue", listed(report.safety))
        case "unrecoverable":
            return _sentence("The report has an unrecoverable error", listed(report.unrecoverable))
        case "abort_if":
            return f"The filter abort_if (`{facts.snapshot.settings.jq.abort_if}`) is true."
        case "stuck":
            tried = counted(rule.max_evolutions, "change of strategy", "changes of strategy")
            return (
                f"Still failing after {tried}: {listed(facts.stuck)}. {in_the_way}{_if_old(facts)}"
            )
        case "time_limit":
            return f"The time limit of {facts.max_minutes:g} min has passed. {in_the_way}"
        case "override":
            assert facts.held
            return facts.held.render()
        case "needs_human" if row.when == "only_a_person_remains":
            opening = _sentence("All that remains is for a person", listed(facts.for_a_person, 10))
            return f"{opening} {_passed(facts)}"
        case "needs_human" if row.when == "only_unexamined":
            return f"The checks pass. {in_the_way}"
        case "no_evidence":
            reasons = "; ".join(check.reason for check in facts.checks if not check.passed)
            attempts = counted(facts.snapshot.attempt, "attempt")
            return f"{attempts} in a row gave no evidence: {reasons}."
        case "needs_human":
            return f"For the second round in a row, the same findings bar SHIP. {in_the_way}"
        case "passed":
            return _passed(facts)
        case "recurring":
            return f"Failing again, with no progress: {listed(facts.recurring)}. {in_the_way}"
    return in_the_way


def _if_old(facts: Assessment) -> str:
    if old := [name for name in facts.stuck[:100] if facts.origin(name) == OLD]:
        return f" {listed(old)} already failed at baseline. {IF_UNRELATED}"
    return ""


def _sentence(opening: str, detail: str | None) -> str:
    if detail and detail.endswith(("?", "!")):
        return f"{opening}: {detail}"
    return f"{opening}: {detail.rstrip('.')}." if detail else f"{opening}."


def _at_cap(row: Row, facts: Assessment, in_the_way: str) -> str:
    if row.when == "last_round":
        return f"Round {facts.round} reached the cap of {facts.cap}. {in_the_way}"
    reached = f"Iteration {facts.iteration} reached the cap of {facts.cap}."
    report = facts.report
    if facts.can_ship and not (report.safety or report.unrecoverable or facts.snapshot.abort_if):
        return (
            f"{reached} The report would have shipped: to ship it, run "
            "`loopjudge override SHIP --reason ...`, or set ship_on_last_round = true."
        )
    raised = report.safety + report.unrecoverable
    return f"{reached} {_sentence('The report raises', listed(raised)) if raised else in_the_way}"


def _passed(facts: Assessment) -> str:
    tests = facts.snapshot.tests
    shown = "the tests pass and no criterion fails"
    if tests and facts.snapshot.is_submitted:
        shown = f"and {tests.runner} finds every criterion met"
    elif tests and tests.runner and tests.passed:
        passing = counted(tests.passed, "test")
        shown = f"{tests.runner} shows {passing} passing and no criterion fails"
    proof = _what_was_shown(facts)
    notes = [f"Note: {finding.detail}" for finding in facts.findings]
    parts = [f"The score is {facts.report.score}, {shown}.", render_met(facts.items), proof, *notes]
    return " ".join(filter(None, parts))


def _what_was_shown(facts: Assessment) -> str:
    if facts.snapshot.examination:
        return render_proof(facts.snapshot.examination)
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
    first = next(iter(facts.recurring or [failure.id for failure in facts.failures]), None)
    focus = first.rpartition("::")[2] if first else None
    return NextAction(
        phase=phase,
        focus=focus or next((bar.kind for bar in facts.bars if not bar.is_for_a_person), None),
        instructions="\n".join(_instructions(row, facts)),
    )


def _after_abort(row: Row, facts: Assessment) -> str:
    stop, go_on = "Stop, and tell the user why.", GO_ON
    bars = bars_of(facts.findings) if facts.only_findings else []
    if row.cause == "user_stop":
        # A stop is no round, so the question that it may hold is about the last one.
        stop, bars = "Stop here.", facts.memory.bars
        go_on = "Once the stop file is removed, the next new report continues the run."
    elif row.when == "only_a_person_remains":
        stop = f"{stop} {IF_DONE}"
    elif row.when == "only_unexamined":
        stop = f"{stop} Do not change the settings yourself."
        go_on = AFTER_THE_CURE
    elif row.cause == "max_iterations":
        more = max(facts.cap, facts.round, facts.iteration or 0) + 5
        go_on = GO_ON.replace("...`", f"... --max-iterations {more}`")
    return " ".join(filter(None, [stop, render_how_to_approve(row.cause, bars), go_on]))


def _instructions(row: Row, facts: Assessment) -> Iterator[str]:
    if row.verdict == "EVOLVE":
        yield (
            f"Change strategy: the same approach has not fixed {listed(facts.recurring)}. "
            "Find the cause before you edit again."
        )
    if facts.items.task.description:
        yield f"The task: {facts.items.task.description}"
    yield from facts.obstacles
    again = set(facts.recurring)
    failures = sorted(facts.failures, key=lambda failure: failure.id not in again)
    yield from (_render_failure(failure, facts) for failure in failures[:_LISTED_FAILURES])
    if len(failures) > _LISTED_FAILURES:
        yield f"- and {len(failures) - _LISTED_FAILURES} more, listed in reports/decision.json"
    yield from _whole_outputs(facts)
    if facts.for_a_person:
        yield _sentence("Leave to a person", listed(facts.for_a_person))
    yield from _since_last_round(facts)
    for finding in facts.findings:
        # Its cure is a setting, which is not the agent's to change.
        if not finding.is_for_a_person:
            yield finding.detail if finding.bars_ship else f"Note: {finding.detail}"
    if facts.only_findings and (how_to_ask := render_how_to_ask(bars_of(facts.findings))):
        yield how_to_ask
    yield from (f"Suggestion: {text}" for text in facts.report.suggestions[:10])


def _render_failure(failure: Failure, facts: Assessment) -> str:
    origin = facts.origin(failure.id)
    line = f"- {one_line(failure.id)}" + (f" ({origin})" if origin else "")
    said = dict.fromkeys([facts.snapshot.descriptions.get(failure.key), failure.error])
    return ": ".join([line, *(text for text in said if text and text != failure.id)])


def _whole_outputs(facts: Assessment) -> Iterator[str]:
    seen = facts.snapshot.observed
    for check in [*seen.checks, *seen.accepted] if seen else ():
        if check.exit_code and check.error and check.name != "test":
            path = f"{REPORTS}/{output_name(check.name)}"
            yield f"The whole output of `{one_line(check.command, 80)}` is in {path}."
    for name in seen.suites if seen else ():
        if any(failure.id.startswith(in_suite(name, "")) for failure in facts.failures):
            yield f"The whole output of the suite `{name}` is in {REPORTS}/{output_name(name)}."


def _since_last_round(facts: Assessment) -> Iterator[str]:
    if facts.memory.rounds == 0:
        return
    before = {name.casefold(): name for name in facts.memory.last_failures}
    now = {failure.key: failure.id for failure in facts.failures}
    tests = facts.snapshot.tests
    # Where the tests did not all run, one that is no longer named has not been fixed.
    all_ran = tests and tests.outcome not in ("incomplete", "empty") and not tests.load_errors
    if all_ran and not facts.bars and (fixed := [before[key] for key in before if key not in now]):
        yield f"Fixed since last round: {listed(fixed, 5)}."
    if broken := [now[key] for key in now if key not in before]:
        yield f"Broken since last round: {listed(broken, 5)}."
