"""The result of a strategy, from its exit code and output."""

from typing import Any

from loopjudge.evaluators.sprint.read.config import Strategy
from loopjudge.evaluators.sprint.results import Outcome, StrategyResult
from loopjudge.runners.result import TestRun
from loopjudge.system.process import Finished
from loopjudge.text import counted, listed, one_line

_OBJECTIONS = {
    "green": "the run was interrupted",
    "unknown": "its output does not read as a pass",
    "red": "its output shows a failure",
    "empty": "no test was executed",
    "incomplete": "its output stops before the runner's summary",
}


def result_of(strategy: Strategy, outcome: Outcome, details: str, **seen: Any) -> StrategyResult:
    return StrategyResult(
        strategy=strategy.name,
        kind=strategy.kind,
        required=strategy.required,
        result=outcome,
        details=details,
        **seen,
    )


def cannot_run(strategy: Strategy, reason: str, output: str = "") -> StrategyResult:
    outcome: Outcome = "fail" if strategy.required else "skipped"
    return result_of(strategy, outcome, f"Cannot run: {reason}", output=output)


def judge_command(
    strategy: Strategy, command: str, done: Finished, output: str, tests: TestRun | None
) -> StrategyResult:
    """Exit code 0 passes, unless it comes with test output that contradicts it."""
    shown = f"`{one_line(command)}`"
    # Told not to download what the project lacks, npx exits with 1.
    if not done.started or "npx canceled due to missing packages" in output:
        return cannot_run(strategy, f"{shown} was not found, or is not executable.", output)
    objection = _objection(tests) if tests and done.exit_code == 0 else None
    details = f"{shown} {describe_ending(done, strategy)}"
    details += f", but {objection}." if objection else "."
    return result_of(
        strategy,
        "pass" if done.exit_code == 0 and not objection else "fail",
        details + (_describe_tests(tests) if tests else ""),
        output=output,
        command=command,
        tests_executed=tests.executed if tests else None,
        faults={name: tests.errors.get(name, "") for name in tests.failed_tests} if tests else {},
    )


def describe_ending(done: Finished, strategy: Strategy) -> str:
    if done.timed_out:
        limit = "[evidence] timeout_seconds"
        if strategy.options.timeout is not None:
            limit = "`config.timeout`, in ms"
        return f"timed out after {strategy.timeout_seconds:g} s ({limit})"
    if done.overflowed:
        return "printed more than the limit, and was stopped"
    return f"exited with {done.exit_code}"


def _objection(tests: TestRun) -> str | None:
    """If the output shows neither a pass nor a failure, the exit code decides."""
    return None if tests.is_green(0) else _OBJECTIONS[tests.outcome]


def _describe_tests(tests: TestRun) -> str:
    if tests.runner is None:
        return " No known test runner wrote its output, so no test was counted."
    counts = {"passed": tests.passed, "failed": tests.failed, "skipped": tests.skipped}
    shown = ", ".join(f"{counted(n, 'test')} {state}" for state, n in counts.items() if n)
    failing = listed([one_line(name) for name in tests.failed_tests])
    return (shown and f" {tests.runner}: {shown}.") + (failing and f" Failing: {failing}")
