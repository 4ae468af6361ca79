"""Finding what would break a loop. Changes no file of the project."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from loopjudge.agents.doctor.agents import diagnose_agents
from loopjudge.agents.doctor.evaluators import has_only_evaluators
from loopjudge.agents.doctor.sandbox import diagnose_sandbox
from loopjudge.agents.models import Diagnosis, failure, success, warning
from loopjudge.checks import watch_mode
from loopjudge.checks.command import run_tests
from loopjudge.checks.models import CheckRun
from loopjudge.checks.run import site_of
from loopjudge.config import read_config
from loopjudge.config.loop import Settings
from loopjudge.errors import LoopjudgeError
from loopjudge.loop.commands.propose.checks import propose_checks
from loopjudge.loop.model.inputs import Inputs
from loopjudge.loop.model.run import Run
from loopjudge.loop.paths import Paths
from loopjudge.loop.read.files import read_settings
from loopjudge.loop.read.filters import require_compilable
from loopjudge.loop.read.inputs import read_inputs
from loopjudge.loop.read.task import read_task
from loopjudge.loop.store.journal import Journal
from loopjudge.loop.watcher.lock import is_watched, watcher_pid
from loopjudge.runners.result import TestRun
from loopjudge.system import lock
from loopjudge.system.budget import TimeBudget
from loopjudge.system.temporary import temporary_folder

_TRIAL_SECONDS = 60


def diagnose(paths: Paths, tell: Callable[[str], None]) -> Iterator[Diagnosis]:
    run, settings = Run(), None
    try:
        run = Journal.read(paths).run
    except LoopjudgeError as error:
        yield failure("journal", str(error), "fix or move the journal")
    try:
        require_compilable(read_config(paths.root).jq, str(paths.config))
        settings, change = read_settings(paths, run if run.status == "open" else Run())
        if change:
            reason = f"{change}, but run {run.number} keeps the settings that it began with"
            yield warning("config", reason, "`loopjudge start --force` begins with the new ones")
    except LoopjudgeError as error:
        yield failure("config", str(error), "correct that setting")
    inputs = read_inputs(paths, lambda: "")
    agents = diagnose_agents(paths, run, settings or Settings(), inputs.checkpoint)
    if settings:
        if "test" in settings.checks or not has_only_evaluators(agents):
            yield from _tests(paths, settings, tell)
        yield from _task(paths, settings)
    yield from agents
    yield from _state(paths, run, inputs)
    yield _watcher(paths)


def _tests(paths: Paths, settings: Settings, tell: Callable[[str], None]) -> Iterator[Diagnosis]:
    command = settings.checks.get("test")
    if command is None:
        example = propose_checks(paths.root).get("test", "CMD")
        repair = f'set test = "{example}" under [checks] in {paths.config}'
        if not paths.config.exists():
            repair = f'run `loopjudge init --test "{example}"`'
        yield failure("test_command", "there is no test command", repair)
    elif lock.is_held(paths.work / "checks.lock"):
        yield warning("test_command", "a loop is running the checks now", "try again afterwards")
    else:
        seconds = min(_TRIAL_SECONDS, settings.evidence.timeout_seconds)
        budget = TimeBudget(seconds, tell, lambda: False)
        results = _try(paths.root, settings, budget)
        yield from _trial(results[0])
        # The checks share one minute, so a later one may have had none of it.
        yield from filter(
            None, (_other_trial(check) for check in results[1:] if not check.timed_out)
        )
        yield diagnose_sandbox(paths.root, settings, results, budget.renewed(2 * seconds))


def _task(paths: Paths, settings: Settings) -> Iterator[Diagnosis]:
    try:
        read_task(paths.root, settings, None, settings.task.file, ())
    except LoopjudgeError as error:
        yield failure("task", str(error), "correct that file, or [task] file")
    if settings.task.write_exam and settings.grader.command is None:
        reason = "[task] write_exam is true, but there is no grader to write one"
        yield failure("exam", reason, f"set [grader] command in {paths.config}")


def _try(root: Path, settings: Settings, budget: TimeBudget) -> list[CheckRun]:
    """`test` comes first. Any other check may turn out to be a suite."""
    site, names = site_of(root, settings), sorted(settings.checks, key=lambda name: name != "test")
    with temporary_folder() as folder:
        log = folder / "output.txt"
        return [run_tests(name, name, settings.checks[name], site, log, budget) for name in names]


def _trial(check: CheckRun) -> Iterator[Diagnosis]:
    command = f"`{check.command}`"
    if unfinished := _unfinished("test_command", check):
        yield unfinished
        return
    # Some failing tests may be the task. If none passes, the project is more likely not set up.
    if check.exit_code and check.tests.outcome == "red" and not check.tests.passed:
        reason = f"{command} runs, but no test passes: {_why_it_fails(check)}"
        yield warning("test_command", reason, "unless that is the task, make the tests run first")
    else:
        yield success("test_command", f"{command} runs, and exits with {check.exit_code}")
    yield _runner(command, check.tests)


def _other_trial(check: CheckRun) -> Diagnosis | None:
    """For a check other than `test`. None if it passes."""
    if unfinished := _unfinished("checks", check):
        return unfinished
    if not check.exit_code:
        return None
    reason = f"`{check.command}` already fails: {_why_it_fails(check)}"
    repair = f"unless that is the task, make it pass or remove `{check.name}` from [checks]"
    return warning("checks", reason, repair)


def _unfinished(name: str, check: CheckRun) -> Diagnosis | None:
    command = f"`{check.command}`"
    if check.error == watch_mode.ADVICE:
        return failure(name, f"{command}: {check.error}", "change the command under [checks]")
    if not check.started:
        reason = f"{command} cannot start: {check.error or f'exit code {check.exit_code}'}"
        return failure(name, reason, "install it, or give its full path under [checks]")
    if check.timed_out:
        repair = "if it waits for input or watches files, make it run once and end"
        return warning(name, f"{command} starts, but did not finish in time", repair)
    return None


def _why_it_fails(check: CheckRun) -> str:
    return check.tests.first_error or check.error or f"exit code {check.exit_code}"


def _runner(command: str, tests: TestRun) -> Diagnosis:
    if tests.runner is None:
        unknown = f"the runner of {command} is not recognised"
        repair = "have it print TAP, or write JUnit XML and name that in [evidence] junit"
        if tests.recognised:
            return warning("runner", f"{unknown}, so tests cannot be counted", repair)
        return failure("runner", f"{unknown}, and it prints no sign of passing or failing", repair)
    if tests.outcome in ("empty", "incomplete"):
        what = "executed no test" if tests.outcome == "empty" else "stopped before its summary"
        return warning(
            "runner", f"{tests.runner} {what}", "have it run at least one test to the end"
        )
    return success("runner", f"{tests.runner} is recognised")


def _state(paths: Paths, run: Run, inputs: Inputs) -> Iterator[Diagnosis]:
    for path in paths.stops:
        if path.exists():
            yield failure("stop_file", "a stop file makes every verdict ABORT", f"remove {path}")
    if fault := inputs.checkpoint_fault:
        yield failure("checkpoint", fault.reason, fault.repair or "")
    if run.status == "aborted":
        reason = f"run {run.number} ended in ABORT, which applies until another task starts"
        yield warning("run", reason, "run `loopjudge start`")
    elif run.holds_agent:
        owner = f"conversation {run.session}" if run.session else "the first conversation to stop"
        yield success("run", f"run {run.number} is open, and a stop hook holds {owner}")


def _watcher(paths: Paths) -> Diagnosis:
    pid = watcher_pid(paths)
    with suppress(LoopjudgeError):
        if is_watched(paths):
            return success("watcher", f"the watcher runs as process {pid}")
    if pid is None:
        return success("watcher", "no watcher runs; hooks and `decide` need none")
    repair = "`loopjudge watch --detach` starts another; `loopjudge watch --stop` forgets it"
    return failure("watcher", f"the watcher (process {pid}) has died", repair)
