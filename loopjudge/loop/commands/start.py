"""Beginning a run on purpose."""

from collections.abc import Sequence
from pathlib import Path

from loopjudge.change import recording as baselines
from loopjudge.change.baseline import Baseline
from loopjudge.change.commits import not_in_head
from loopjudge.config import read_config
from loopjudge.config.loop import Settings
from loopjudge.errors import LoopjudgeError
from loopjudge.findings.levels import parse_flags
from loopjudge.loop.commands.person import refuse_the_agent
from loopjudge.loop.model.fold import following
from loopjudge.loop.model.run import Run
from loopjudge.loop.model.task import Task
from loopjudge.loop.paths import Paths
from loopjudge.loop.read.filters import require_compilable
from loopjudge.loop.read.inputs import read_inputs
from loopjudge.loop.read.task import read_task
from loopjudge.loop.store.journal import DamagedJournalError, Journal, run_numbers
from loopjudge.loop.store.locking import (
    Tell,
    holding_checks,
    holding_lock,
    recover,
    write_reply_cache,
)
from loopjudge.project.tree.listing import fingerprint
from loopjudge.system import files
from loopjudge.system.stamps import signature
from loopjudge.text import printable


def start(
    paths: Paths,
    *,
    max_iterations: int | None,
    session: str | None,
    force: bool,
    tell: Tell,
    allow: Sequence[str] = (),
    require: Sequence[str] = (),
    description: str | None = None,
    task_file: str | None = None,
    accept: Sequence[str] = (),
    exam_folder: Path | None = None,
    write_exam: bool = False,
    max_minutes: float | None = None,
    caller: str | None = None,
) -> Run:
    """`caller` is the conversation in whose shell we run."""
    # Imported here, since the prompt hook uses this module too.
    from loopjudge.exam.folder import read_exam_folder
    from loopjudge.exam.store import write_contents

    flags = parse_flags(allow, require)
    settings = read_config(paths.root).settings.with_levels(flags)
    require_compilable(settings.jq, str(paths.config))
    file = settings.task.file if task_file is None else task_file
    task = read_task(paths.root, _ordering(settings, write_exam), description, file, accept)
    exam, exam_files = read_exam_folder(paths.root, exam_folder) if exam_folder else (None, {})
    task = task.model_copy(update={"exam": exam, "write_exam": write_exam})
    _require_means_for_exam(task, settings, paths)
    with holding_checks(paths, tell, lambda: False):
        with holding_lock(paths):
            journal = _replaceable(paths, force, tell)
            last, owned = journal.run, journal.before_branches()
        if force:
            refuse_the_agent("`start --force`", caller, owned.session)
        if allow:
            refuse_the_agent("`--allow`", caller, owned.session, session)
        if caller and _has_unshipped_work(owned, paths):
            what = f"run {owned.number} has changes that have not shipped, so `start`"
            refuse_the_agent(what, caller, owned.session)
        baseline = baselines.record_start(
            paths.root, settings, last.generated, tell, lambda: False, task.file
        )
        _require_started(baseline, paths)
        with holding_lock(paths):
            journal = _replaceable(paths, force, tell)
            begun = {
                "by": "start",
                "from_agent": force and caller is not None and caller == session,
                "task": task,
                "max_minutes": max_minutes,
                "settings": settings,
                "flags": flags,
                "max_iterations": max_iterations,
                "session": session and printable(session),
            }
            if exam_files:
                write_contents(paths.root, exam_files)
            begin(journal, baseline, begun)
        baselines.forget_others(paths.root, baseline)
    return journal.run


def _ordering(settings: Settings, write_exam: bool) -> Settings:
    task = settings.task.model_copy(update={"write_exam": write_exam or settings.task.write_exam})
    return settings.model_copy(update={"task": task})


def _require_means_for_exam(task: Task, settings: Settings, paths: Paths) -> None:
    """A person who asks for one learns now, and not when the work is done."""
    if (task.exam or task.write_exam) and "test" not in settings.checks:
        raise LoopjudgeError(
            f"{paths.config}: has no test command to run an exam with. "
            "Run `loopjudge init --test CMD`."
        )
    if task.write_exam and not settings.grader.command:
        raise LoopjudgeError(
            f"{paths.config}: has no grader to write an exam. Set [grader] command."
        )


def begin(journal: Journal, baseline: Baseline, fields: dict[str, object]) -> None:
    """Append the record that begins a run, under the lock. What was there before does not count."""
    paths = journal.paths
    inputs = read_inputs(paths, lambda: baseline.seen.code)
    found = {
        "baseline": baseline,
        "checkpoint_saved": inputs.checkpoint_saved,
        "report": inputs.identity(),
        "output_saved": signature(paths.test_output),
        "history_since": inputs.now,
        "generated": baseline.seen.generated,
    }
    if not fields.get("inherited"):
        # Those that HEAD holds are in the new baseline: they have shipped, or a person took them.
        found["parked"] = not_in_head(paths.root, journal.run.parked)
    if isinstance(task := fields.get("task"), Task):
        fields = fields | {"task": _with_approvals(task, journal.before_branches())}
    for path in (paths.decision, *paths.stops):
        files.remove(path)
    journal.append(following(journal.run, inputs.now).model_copy(update=found | fields))
    journal.finish_writing()
    write_reply_cache(journal)


def _with_approvals(task: Task, before: Run) -> Task:
    """An item that a person has shipped, and that is ticked, does not wait for them again."""
    was_shipped = before.status == "shipped" and before.shipped_code is None
    done = {item.key for item in before.task.items if was_shipped or item.is_approved}
    items = [
        item.model_copy(update={"is_manual": False, "is_approved": True})
        if item.is_manual and item.was_ticked and item.key in done
        else item
        for item in task.items
    ]
    return task.model_copy(update={"items": items})


def _replaceable(paths: Paths, force: bool, tell: Tell) -> Journal:
    """The journal, if a new run may follow its latest. The caller holds the lock."""
    try:
        journal = Journal.read(paths)
    except DamagedJournalError:
        if not force:
            raise
        return Journal(paths, Run(number=run_numbers(paths)[-1]))
    recover(journal, tell)
    run = journal.run
    has_work = run.begun_by == "start" or run.standing is not None
    if run.begun_by == "prompt" and not (has_work or run.turn_ended):
        has_work = run.idle_code != fingerprint(paths.root, run.generated)
    if run.status == "open" and has_work and not force:
        raise LoopjudgeError(
            f"run {run.number} is still open. `loopjudge start --force` replaces it."
        )
    return journal


def _has_unshipped_work(run: Run, paths: Paths) -> bool:
    """A new baseline would take it in, and it would never be judged."""
    is_ended_by_a_person = run.standing and run.standing.override and run.status != "open"
    has_shipped = run.status == "shipped" and not run.awaits_stop
    if run.baseline is None or is_ended_by_a_person or has_shipped:
        return False
    # Nothing stands against it, and `_replaceable` has seen to the rest.
    if run.standing is None and not run.keeps_baseline:
        return False
    return fingerprint(paths.root, run.generated) not in (run.baseline.seen.code, run.shipped_code)


def _require_started(baseline: Baseline, paths: Paths) -> None:
    for check in baseline.seen.results:
        if not check.started:
            raise LoopjudgeError(
                f"{paths.config}: the check `{check.name}` (`{check.command}`) cannot start: "
                f"{check.error or f'exit code {check.exit_code}'}. No run was begun."
            )
