"""A verdict as a host wants it: a prompt that holds the agent, or a message for the person."""

import json
import os

from loopjudge.agents.event import Event
from loopjudge.agents.hosts import HOSTS
from loopjudge.loop.judge.explain import IF_DONE
from loopjudge.loop.judge.reply import (
    REPORTS,
    render_how_to_approve,
    render_how_to_ask,
    render_reasons,
    render_repairs,
)
from loopjudge.loop.model.decision import Blocked, Decision, Result
from loopjudge.loop.model.run import Run
from loopjudge.loop.paths import Paths
from loopjudge.text import one_line

# Claude Code cuts a hook's output at 10,000 characters. Our limits count the JSON-encoded text.
_MAX_BODY = 7000
_MAX_LINE = 2000
# Faults that the agent is not the one to put right.
_FOR_THE_PERSON = ("check_started", "task")

Reply = dict[str, object]


def render_notice(agent: str, message: str) -> Reply:
    return HOSTS[agent].render_notice(_fitted(f"loopjudge: {message}"))


def render_reply(agent: str, event: Event, result: Result, run: Run, paths: Paths) -> Reply:
    if message := _final_message(result, run, paths):
        return render_notice(agent, message)
    return HOSTS[agent].render_hold(_prompt(result, run, paths), event)


def _final_message(result: Result, run: Run, paths: Paths) -> str | None:
    """What the person is told, if the agent may stop."""
    if isinstance(result, Blocked):
        if all(failed.check not in _FOR_THE_PERSON for failed in result.blocked):
            return None
        return f"no verdict, and nothing has shipped.\n{_blocked_message(result)}"
    if result.decision == "SHIP":
        return f"SHIP in round {result.round}.\n{result.reasoning}"
    if result.decision != "ABORT":
        return None
    steps = [render_how_to_approve(result.cause, run.memory.bars)]
    if IF_DONE in result.next_action.instructions:
        steps.append(IF_DONE)
    if result.cause == "user_stop":
        until = f"the stop file in {paths.folder} is gone"
        until = "your next prompt" if run.begun_by == "prompt" else until
        steps.append(f"This only pauses the run, until {until}.")
    steps.append("`loopjudge status` says how to go on.")
    return f"ABORT.\n{result.reasoning}\n{' '.join(filter(None, steps))}"


def _blocked_message(result: Blocked) -> str:
    return f"{render_reasons(result)}\nRepair: {render_repairs(result)}"


def _prompt(result: Result, run: Run, paths: Paths) -> str:
    how_to_ask = ""
    if isinstance(result, Decision):
        # It goes last, where it is never cut, and with a path that holds in any folder.
        instructions = result.next_action.instructions.replace(
            render_how_to_ask(run.memory.bars), ""
        )
        instructions = instructions.replace(f" {REPORTS}/", f" {paths.test_output.parent}{os.sep}")
        how_to_ask = render_how_to_ask(run.memory.bars, str(paths.stops[1]))
        lines = [
            f"loopjudge: {result.decision} in round {result.round}. The work is not done.",
            _fitted(instructions),
            f"The tests' whole output is in {paths.test_output}.",
        ]
    else:
        lines = [
            "loopjudge: blocked. The work could not be judged.",
            _fitted(_blocked_message(result)),
        ]
    lines.append("When you have dealt with this, end your turn, and the checks run again.")
    reason = "If you need an answer from a person"
    if run.memory.has_evolved:
        reason += ", or the task cannot be done as asked, do not edit tests to pass"
    lines.append(how_to_ask or f"{reason}: write it into {paths.stops[1]} and end your turn.")
    return "\n".join(lines)


def _fitted(text: str) -> str:
    """The text within the hosts' limits. Listed failures go first, since the log has them too."""
    lines = [_cut(line) for line in text.splitlines()]
    whole = len(lines)
    while len(json.dumps(lines)) > _MAX_BODY:
        listed = [place for place, line in enumerate(lines) if line.startswith("- ")]
        del lines[listed[-1] if len(listed) > 1 else -1]
    if len(lines) < whole:
        lines.append("(Shortened to fit.)")
    return "\n".join(lines)


def _cut(line: str) -> str:
    line = one_line(line, _MAX_LINE)
    while len(json.dumps(line)) > _MAX_LINE:
        line = one_line(line, len(line) * 3 // 4)
    return line
