"""What a person's prompt does, where it takes the place of `start`. It never runs the tests."""

from loopjudge.change import recording as baselines
from loopjudge.change.conflicts import before_conflicts, has_conflicts
from loopjudge.checks.observation import Observation
from loopjudge.config import read_config
from loopjudge.errors import InputError
from loopjudge.loop.commands.person import approve, approved_by
from loopjudge.loop.commands.start import begin
from loopjudge.loop.model.records import Seen
from loopjudge.loop.model.run import Approval, Memory, Run
from loopjudge.loop.paths import Paths
from loopjudge.loop.read.inputs import read_inputs, read_stop
from loopjudge.loop.read.task import read_task
from loopjudge.loop.store.journal import Journal
from loopjudge.loop.store.locking import opened, write_reply_cache
from loopjudge.project.tree.listing import digest, list_files
from loopjudge.system import files, spare

_REMEMBERED_PROMPTS = 20


def choose_project(projects: list[Paths], conversation: str | None) -> Paths:
    """A worktree has runs of its own, unless the conversation brought an unfinished one along."""
    for paths in (paths for paths in projects if paths.tree != paths.root):
        run = Journal.read(paths).run
        is_idle = run.idle_code is not None and run.turn_ended
        is_unfinished = (run.holds_agent and not is_idle) or _keeps_baseline(run, is_idle)
        if is_unfinished and run.session in (None, conversation):
            return paths
    return projects[0]


def take_prompt(paths: Paths, text: str, conversation: str | None) -> str | None:
    """Lift a pause, or else begin a run if none is open. Returns what the person should know."""
    if not paths.folder.exists():
        spare.restore(paths.root, at_least_settings=True)
    with opened(paths, lambda _: None) as journal:
        run = journal.run
        is_open = run.number > 0 and run.status in ("open", "paused")
        is_paused = is_open and read_stop(paths) is not None
        if not is_open or (run.idle_code is not None and not is_paused):
            return _begin(journal, text, conversation)
        if run.begun_by == "report" and _has_own_loop(paths):
            return None
        if run.session not in (None, conversation) and not is_paused:
            return (
                f"run {run.number} belongs to conversation {run.session}, so this one is not "
                "judged. `loopjudge start --force` begins a new run."
            )
        question = read_stop(paths)
        for path in paths.stops:
            files.remove(path)
        approvals = []
        if approved := approved_by(text, run):
            approvals = approve(approved, list_files(paths.tree, run.generated))
        _go_on(journal, conversation, approvals)
    if run.session in (None, conversation):
        return None
    asked = f" It had asked: {question}" if question else ""
    return f"this conversation takes over run {run.number}, which {run.session} had paused.{asked}"


def _has_own_loop(paths: Paths) -> bool:
    checkpoint = read_inputs(paths, str).checkpoint
    return checkpoint is not None and checkpoint.status == "in_progress"


def _go_on(journal: Journal, conversation: str | None, approvals: list[Approval]) -> None:
    journal.append(Seen(session=conversation, turn="began", approvals=approvals))
    write_reply_cache(journal)


def _begin(journal: Journal, text: str, conversation: str | None) -> str | None:
    root, run = journal.paths.root, journal.run
    today = list_files(journal.paths.tree, run.generated)
    code = digest(today)
    is_idle = run.idle_code is not None and run.status in ("open", "paused")
    if is_idle and not run.turn_ended and (code != run.idle_code or journal.paths.tree != root):
        # The last turn was interrupted or ended in a conflict. Its changes must still be judged.
        _go_on(journal, conversation, [])
        return None

    # Nothing has happened in an idle run, so the new one takes its place.
    number = run.number if is_idle and run.standing is None else run.number + 1
    run = journal.before_branches()
    is_idle = run.idle_code is not None and run.status in ("open", "paused")
    kept = run.baseline if _keeps_baseline(run, is_idle) else None
    flags = run.flags if kept else {}
    approved = approved_by(text, run) if kept else []
    if any(kind == "old_failures" for kind, _ in approved):
        flags = flags | {"old_failures": "note"}
    settings, notice = read_config(root).settings.with_levels(flags), None
    try:
        task = read_task(root, settings, text, settings.task.file, ())
    except InputError as error:
        task, notice = read_task(root, settings, text, None, ()), f"{error}."
    if kept and run.task.items:
        task = run.task
    elif kept:
        task = task.continuing(run.task)
    # With a changed setting there may be a verdict to give, though the agent changes nothing.
    is_cured = bool(kept and run.settings and run.settings.cured_by(settings) != run.settings)
    is_cured |= run.awaits_cure and run.memory.awaits_grader
    if approved:
        notice = "approved. The rest of the change is judged when the agent stops."
    elif kept and not is_idle:
        notice = (
            f"run {run.number} was aborted, so its changes are still to be judged. "
            "`loopjudge start` begins afresh."
        )
    seen = Observation(code=code, generated=run.generated)
    baseline = kept or baselines.record_files(root, settings, today, seen, task.file)
    if not kept and has_conflicts(root):
        baseline = before_conflicts(root, baseline, today, task.file)
    fields: dict[str, object] = {
        "by": "prompt",
        "run": number,
        "settings": settings,
        "flags": flags,
        "session": conversation,
        "task": task,
        "idle_code": None if is_cured or approved else code,
        "earlier_prompts": _states_to_undo_to(run, code, is_baseline=kept is None),
        "generated": run.generated,
    }
    if kept:
        fields["inherited"] = _inherited(run.memory)
        fields["unanswered"] = [] if approved else run.put_to_person
        fields["approvals"] = run.approvals + approve(approved, today)
    begin(journal, baseline, fields)
    baselines.forget_others(root, baseline)
    return notice


def _states_to_undo_to(run: Run, code: str, *, is_baseline: bool) -> list[str]:
    """Going back past the person's own edits could drop a failing test that they have written."""
    person_has_edited = run.last_code not in (None, code)
    states = [] if person_has_edited else [other for other in run.earlier_prompts if other != code]
    # After an ABORT the files hold work that has not passed, so bringing them back is no undo.
    if is_baseline:
        states.append(code)
    return states[-_REMEMBERED_PROMPTS:]


def _keeps_baseline(run: Run, is_idle: bool) -> bool:
    """Typing "continue" after an ABORT approves nothing."""
    if run.standing and run.standing.override:
        return False
    return run.status == "aborted" or (is_idle and run.keeps_baseline)


def _inherited(memory: Memory) -> Memory:
    """What the findings rest on. The count of rounds and of evolutions begins again."""
    return Memory(
        failed_tests=dict.fromkeys(memory.failed_tests, 0),
        executed_when_red=memory.executed_when_red,
        failed_checks=memory.failed_checks,
        flaky=memory.flaky,
        ticks=memory.ticks,
        met=memory.met,
        exam_failures=memory.exam_failures,
    )
