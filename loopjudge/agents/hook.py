"""Answering a host's events: a person's prompt, a cleared conversation, and the agent's stop."""

import time
from collections.abc import Callable
from pathlib import Path

from loopjudge.agents import event as events
from loopjudge.agents.event import Event, conversation_of
from loopjudge.agents.hosts import HOSTS
from loopjudge.agents.hosts.host import Host
from loopjudge.agents.reply import Reply, render_notice, render_reply
from loopjudge.agents.time_limit import usable_seconds
from loopjudge.agents.unjudged import refuse_once
from loopjudge.change.conflicts import has_conflicts
from loopjudge.change.parked import find_parked
from loopjudge.checks.worktree import is_untouched
from loopjudge.config import read_config
from loopjudge.config.loop import Settings
from loopjudge.loop.model.records import Seen
from loopjudge.loop.model.request import Request, Verification
from loopjudge.loop.model.run import Run
from loopjudge.loop.paths import Paths
from loopjudge.loop.read.inputs import read_stop
from loopjudge.loop.read.task import read_ticks
from loopjudge.loop.store.journal import Journal
from loopjudge.loop.store.locking import opened, write_reply_cache
from loopjudge.project.classify.notes import work_digest
from loopjudge.project.tree.listing import Files, digest, list_files
from loopjudge.text import one_line

_IN_THE_BACKGROUND = (
    "nothing was judged, since the agent has work in the background. "
    "If the same work is still running at its next stop, that stop is judged."
)
_ON_A_BRANCH = (
    "the agent has left work on another branch. "
    "It is judged when the agent merges it or checks it out."
)
_IN_A_CONFLICT = (
    "nothing was judged, since files have merge conflicts. "
    "Once those are resolved, all of the agent's work is judged."
)


def answer(
    agent: str,
    event: Event,
    directory: str | None,
    read_time_limit: Callable[[Host, Path], float | None] = lambda host, root: None,
) -> Reply | None:
    """The reply in the agent's protocol; None if there is nothing to say."""
    began, kind = time.monotonic(), events.kind_of(agent, event)
    projects = [
        Paths(Path(root).resolve(), Path(tree).resolve())
        for root, tree in events.projects_at_stake(agent, event, directory)
    ]
    if kind == "prompt" and projects:
        return _answer_prompt(agent, event, projects)
    for paths in projects:
        run = Journal.read(paths).run
        if kind == "clear":
            _follow_clear(event, run, paths)
        elif _may_hold(run, conversation_of(event)):
            installed = read_time_limit(HOSTS[agent], paths.root)
            seconds = usable_seconds(installed, run.settings or Settings())
            return _answer_stop(agent, event, run, paths, began + seconds)
    return None


def _answer_prompt(agent: str, event: Event, projects: list[Paths]) -> Reply | None:
    """Whatever goes wrong here, the person's prompt goes through, in Cursor at the second try."""
    from loopjudge.loop.commands.prompt import choose_project, take_prompt

    paths = projects[0]
    try:
        paths = choose_project(projects, conversation_of(event))
        notice = take_prompt(paths, str(event.get("prompt") or ""), conversation_of(event))
    except Exception as error:
        notice = f"this prompt began no run: {one_line(str(error) or repr(error), 1000)}"
    if notice and (refusal := refuse_once(HOSTS[agent], paths, conversation_of(event), notice)):
        return refusal
    return HOSTS[agent].render_prompt_reply(render_notice(agent, notice) if notice else None)


def _follow_clear(event: Event, run: Run, paths: Paths) -> None:
    """The new conversation is not told the old one's id, so the old one leaves it as it ends."""
    conversation = conversation_of(event)
    if event.get("reason") == "clear":
        _note(paths, run, Seen(cleared=conversation))
    elif run.session:
        is_heir = run.cleared in (None, "", run.session)
        _note(paths, run, Seen(session=conversation if is_heir else None, cleared=""))


def _answer_stop(agent: str, event: Event, run: Run, paths: Paths, deadline: float) -> Reply | None:
    from loopjudge.loop.commands.decide import ask_now

    # A fresh worktree lacks what was never committed, and that is no work of the agent's.
    if paths.tree != paths.root and is_untouched(paths.tree):
        paths = Paths(paths.root)
    is_stopped = read_stop(paths) is not None
    known = run.shipped_code if run.awaits_stop else run.idle_code
    if known and not is_stopped:
        files = list_files(paths.tree, run.generated)
        if digest(files) == known or _has_done_no_work(run, paths, files):
            parked = find_parked(paths.tree, run.baseline, run.parked, files)
            _note(paths, run, Seen(turn="ended", code=digest(files), parked=parked))
            return render_notice(agent, _ON_A_BRANCH) if parked != run.parked else None
    if not HOSTS[agent].claims_to_be_done(event):
        return None
    if run.idle_code and run.is_unburdened and not is_stopped and has_conflicts(paths.tree):
        _note(paths, run, Seen(turn="began"))  # So the next prompt keeps this baseline.
        return render_notice(agent, _IN_A_CONFLICT)
    if not (is_stopped or set(work := HOSTS[agent].background_work(event)) <= set(run.background)):
        _note(paths, run, Seen(background=work))
        return render_notice(agent, _IN_THE_BACKGROUND)
    conversation = conversation_of(event)
    is_unowned = run.session is None and conversation is not None
    if is_unowned and not _note(paths, run, Seen(session=conversation)):
        return None
    if run.awaits_stop and not _note(paths, run, Seen(turn="began")):
        return None
    news = ""
    if not is_stopped and _lacks_test_command(run, paths):
        news = _adopt_checks(paths)
        if not news:
            _note(paths, run, Seen(turn="ended"))
            return None
    result = ask_now(paths, Request(own_report=Verification(), is_stop=True, deadline=deadline))
    return render_reply(agent, event, result, Journal.read(paths).run, paths, news)


def _lacks_test_command(run: Run, paths: Paths) -> bool:
    is_pinned = run.settings is not None and "test" in run.settings.checks
    return not is_pinned and "test" not in read_config(paths.root).checks


def _adopt_checks(paths: Paths) -> str:
    """What to tell the person. Empty while the project has no tests."""
    from loopjudge.loop.commands.adopt import adopt_checks
    from loopjudge.loop.commands.init import render_checks

    if checks := adopt_checks(paths):
        return f"The project now has tests, so {paths.config} now runs {render_checks(checks)}."
    return ""


def _has_done_no_work(run: Run, paths: Paths, files: Files) -> bool:
    """Although the files have changed since the prompt. Writing a plan is no work; a tick is."""
    work = run.baseline.work if run.baseline and run.idle_code and not run.keeps_baseline else None
    if work != work_digest(files, run.task.file):
        # Imported here, since a stop after a mere question does not need it.
        from loopjudge.loop.no_round import is_no_round

        return is_no_round(paths, run, files)
    ticks, _ = read_ticks(paths.tree, run.task)
    return not any(ticks.get(item.id) and not item.was_ticked for item in run.task.items)


def _may_hold(run: Run, conversation: str | None) -> bool:
    return run.holds_agent and run.session in (None, conversation)


def _note(paths: Paths, run: Run, seen: Seen) -> bool:
    """Append to the run, unless it has ended or found an owner since it was read."""
    with opened(paths, lambda _: None) as journal:
        now = journal.run
        is_same = now.number == run.number and now.session in (run.session, seen.session)
        if is_same and now.holds_agent:
            journal.append(seen)
            write_reply_cache(journal)
        return is_same and now.holds_agent
