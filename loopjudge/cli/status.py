"""`loopjudge status`."""

from loopjudge.cli import output
from loopjudge.cli.options import Dir, Jq, Json, loop_root
from loopjudge.text import counted

_STILL_HELD = "Nothing has shipped. If the agent has stopped, it gave up or its host let it go."


def command(directory: Dir = None, as_json: Json = False, jq: Jq = None) -> None:
    """Show the current verdict, why, what is next, and whether a watcher is alive.

    \b
    Example:
      loopjudge status --jq .state
    """
    from loopjudge.history.words import render_task
    from loopjudge.loop.commands.status import read_status
    from loopjudge.loop.judge.reply import render_reply
    from loopjudge.loop.model.decision import Blocked
    from loopjudge.loop.paths import Paths

    status, run = read_status(Paths(loop_root(directory)))
    lines = ["No verdict yet."]
    if status.blocked or status.decision:
        lines = [render_reply(status.decision or Blocked(blocked=status.blocked))]
    if status.run:
        rounds = f"{status.round} of at most {counted(status.max_iterations, 'round')} judged"
        lines.append(f"Run {status.run}: {status.state}, {rounds}.")
    lines += render_task(status.task)
    if run.holds_agent and status.state == "open" and status.decision:
        lines.append(_STILL_HELD)
    if run.holds_agent and status.session:
        lines.append(
            f"Only conversation {status.session} is judged. "
            "For another, run `loopjudge start --force`."
        )
    if status.checking_since:
        lines.append(f"The checks are running, since {status.checking_since}.")
    elif status.report_waiting:
        lines.append("A new report is waiting: `loopjudge decide --once` judges it.")
    if status.stop_requested:
        lines.append(f"A stop file is present{f': {status.question}' if status.question else '.'}")
    elif status.state == "paused":
        lines.append("The stop file is gone, so the next stop or report is judged.")
    watcher = f"running as process {status.watcher.pid}" if status.watcher.alive else "not running"
    lines.append(f"Watcher: {watcher}.")
    output.show(status.model_dump(mode="json"), "\n".join(lines), as_json, jq)
