"""A verdict as a host wants it: a prompt that holds the agent, or a message for the person."""

import json

from loopjudge.agents.event import Event
from loopjudge.agents.hosts import HOSTS
from loopjudge.loop.judge.reply import (
    SHIP_AS_CHECKED,
    render_approval,
    render_how_to_ask,
    render_last_bars,
    render_output,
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


def render_reply(
    agent: str, event: Event, result: Result, run: Run, paths: Paths, news: str = ""
) -> Reply:
    """`news` is a line that is not about the verdict."""
    if message := _final_message(result, run, paths):
        return render_notice(agent, f"{message}\n{news}".rstrip())
    return HOSTS[agent].render_hold(f"{_prompt(result, run, paths)}\n{news}".rstrip(), event)


def _final_message(result: Result, run: Run, paths: Paths) -> str | None:
    """What the person is told, if the agent may stop."""
    if isinstance(result, Blocked):
        if all(failed.check not in _FOR_THE_PERSON for failed in result.blocked):
            return None
        return f"no verdict, and nothing has shipped.\n{_blocked_message(result)}"
    if result.decision == "SHIP":
        return f"SHIP in round {result.round}.\n{result.reasoning}"
    if result.decision == "ABORT":
        opening = "paused" if result.cause == "user_stop" else "ABORT"
        return f"{opening}.\n{_why_aborted(result)}\n{_what_the_person_can_do(result, run, paths)}"
    return None


def _why_aborted(decision: Decision) -> str:
    """Each bar has a line, since a long line is cut, and a person approves only what they saw."""
    for_the_agent = [bar.detail for bar in decision.bars if not bar.is_for_a_person]
    if not for_the_agent:
        return decision.reasoning
    for_a_person = [bar.detail for bar in decision.bars if bar.is_for_a_person]
    return "\n".join([decision.summary, "What we ask of the agent:", *for_the_agent, *for_a_person])


def _what_the_person_can_do(decision: Decision, run: Run, paths: Paths) -> str:
    # Only `--auto` shows us the person's prompts.
    may_reply = run.begun_by == "prompt" and bool(run.put_to_person)
    if decision.awaits_cure:
        # The cure itself is the last sentence of the reasoning.
        again = "After you change a setting, send any prompt, and the same work is judged again."
        return f"{again} To accept them this once, reply `approve`." if may_reply else again
    sentences = []
    if decision.awaits_manual_check:
        sentences.append(f"When you have checked it, run {SHIP_AS_CHECKED}.")
    elif approval := render_approval(decision.cause, run.memory.bars):
        if decision.cause == "user_stop":
            sentences.append(render_last_bars(run.memory.bars))
        how = "reply with the one word `approve`" if may_reply else f"run {approval}"
        sentences.append(f"If the change is right as it is, {how}.")
    if decision.cause == "user_stop" and run.begun_by == "prompt":
        sentences.append("The run is only paused, until your next prompt.")
    elif decision.cause == "user_stop":
        sentences.append(f"The run is only paused, until the stop file in {paths.folder} is gone.")
    sentences.append("`loopjudge status` says how to go on.")
    return " ".join(sentences)


def _blocked_message(result: Blocked) -> str:
    return f"{render_reasons(result)}\nRepair: {render_repairs(result)}"


def _prompt(result: Result, run: Run, paths: Paths) -> str:
    """Its paths are absolute, since the agent may be in any folder."""
    if isinstance(result, Decision):
        lines = [
            f"loopjudge: {result.decision} in round {result.round}. The work is not done.",
            _fitted(_instructions(result, paths)),
            f"The tests' whole output is in {paths.test_output}.",
        ]
    else:
        lines = [
            "loopjudge: blocked. The work could not be judged.",
            _fitted(_blocked_message(result)),
        ]
    lines.append("When you have dealt with this, end your turn, and the checks run again.")
    # This goes last, where it is never cut.
    lines.append(_way_out(result, run, str(paths.stops[1])))
    return "\n".join(lines)


def _instructions(decision: Decision, paths: Paths) -> str:
    lines = decision.next_action.steps.copy()
    for output in decision.next_action.outputs:
        lines.append(render_output(output, str(paths.test_output.with_name(output.file))))
    return "\n".join(lines)


def _way_out(result: Result, run: Run, stop_file: str) -> str:
    if isinstance(result, Decision) and (how := render_how_to_ask(run.memory.bars, stop_file)):
        return how
    if run.memory.has_evolved:
        return (
            "If you need an answer from a person, or the task cannot be done as asked, do not "
            f"edit tests to pass. Write what is in the way into {stop_file} and end your turn."
        )
    return (
        "If you need an answer from a person, "
        f"write your question into {stop_file} and end your turn."
    )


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
