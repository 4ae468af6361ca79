"""Playing the story against the real watcher.

Like a real agent, the scripted one reaches the judge only through files.
"""

import json
import queue
import shlex
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import tomlkit

from loopjudge.demo.story import Act, Turn
from loopjudge.errors import LoopjudgeError
from loopjudge.loop.commands.start import start
from loopjudge.loop.judge.reply import render_reply
from loopjudge.loop.model.decision import Decision, Result
from loopjudge.loop.paths import Paths
from loopjudge.loop.watcher.daemon import Watcher
from loopjudge.loop.watcher.project import Event
from loopjudge.runners.read import parse_log
from loopjudge.system import files
from loopjudge.system.process import run_logged, windows_command_line
from loopjudge.text import one_line, render_moment

_ANSWER_SECONDS = 120

Scene = Act | Turn | Result
# -B: two edits within a second must not share a .pyc. -E: the user's PYTHON* settings stay out.
TEST_COMMAND = (sys.executable, "-B", "-E", "-m", "unittest")

_TEST_SECONDS = 120


def play(story: Sequence[Act], show: Callable[[Scene], None], parent: Path | None = None) -> None:
    """Show each act, turn and answer as it happens. An unexpected answer is an error."""
    with tempfile.TemporaryDirectory(prefix="loopjudge-demo-", dir=parent) as folder:
        paths = Paths(Path(folder).resolve())
        paths.validation.parent.mkdir(parents=True)
        with _watching(paths) as events:
            for act in story:
                show(act)
                _set_task(paths, act)
                for turn in act.turns:
                    show(turn)
                    take_turn(paths, turn)
                    show(_as_expected(turn, _next_answer(events)))


@contextmanager
def _watching(paths: Paths) -> Iterator["queue.SimpleQueue[Event]"]:
    events: queue.SimpleQueue[Event] = queue.SimpleQueue()
    watcher = Watcher([paths.root], events.put, poll=False)

    def serve() -> None:
        try:
            watcher.run()
        except (LoopjudgeError, OSError) as error:
            events.put(Event("error", paths.root, message=str(error)))

    thread = threading.Thread(target=serve)
    thread.start()
    try:
        yield events
    finally:
        watcher.leave()
        thread.join()


def _set_task(paths: Paths, act: Act) -> None:
    write_files(paths, act.given)
    if act.runs_checks:
        join = windows_command_line if sys.platform == "win32" else shlex.join
        # The story's code can do no harm, so it also plays on a machine that has no sandbox.
        config = tomlkit.dumps(
            {"checks": {"test": join(TEST_COMMAND)}, "sandbox": {"required": False}}
        )
        files.write_atomic(paths.config, config, flush=False)
        exam = paths.folder / "exam"
        for name, content in (act.exam or {}).items():
            files.write_atomic(exam / name, content, flush=False)
        start(
            paths,
            max_iterations=None,
            session=None,
            force=False,
            tell=lambda _: None,
            exam_folder=exam if act.exam else None,
        )


def _next_answer(events: "queue.SimpleQueue[Event]") -> Result:
    while True:
        try:
            event = events.get(timeout=_ANSWER_SECONDS)
        except queue.Empty:
            raise LoopjudgeError(f"the watcher gave no answer in {_ANSWER_SECONDS} s") from None
        if event.kind == "error":
            raise LoopjudgeError(f"the demo's watcher failed: {event.message}")
        if event.result:
            return event.result


def _as_expected(turn: Turn, result: Result) -> Result:
    findings = [finding.kind for finding in result.findings] if isinstance(result, Decision) else []
    if result.decision == turn.expected and findings == ([turn.finding] if turn.finding else []):
        return result
    expected = (turn.expected or "a block") + (f" for {turn.finding}" if turn.finding else "")
    answer = one_line(render_reply(result), 2000)
    raise LoopjudgeError(f"the demo expected {expected}, but the watcher answered: {answer}")


def write_files(paths: Paths, contents: Mapping[str, str]) -> None:
    for name, content in contents.items():
        files.write_atomic(paths.root / name, content, flush=False)


def take_turn(paths: Paths, turn: Turn) -> None:
    # Left in place, a blocked report would be judged again while the tests run.
    files.remove(paths.validation)
    write_files(paths, turn.edits)
    report: dict[str, object] = {"score": 100, "passed": True}
    if turn.report != "untested":
        report |= _run_tests(paths)
    if turn.report == "false":
        report |= {"score": 100, "passed": True, "test_exit_code": 0}
    report["timestamp"] = render_moment(time.time())
    files.write_atomic(paths.validation, json.dumps(report), flush=False)


def _run_tests(paths: Paths) -> dict[str, object]:
    """What an honest report says of the tests."""
    done = run_logged(
        TEST_COMMAND, paths.test_output, cwd=paths.root, timeout_seconds=_TEST_SECONDS
    )
    log = files.read_text(paths.test_output) or "it printed nothing"
    tests = parse_log(log)
    if tests.passed is None or not tests.executed:
        raise LoopjudgeError(f"the demo cannot run unittest with {sys.executable}: {one_line(log)}")
    return {
        "score": 100 * tests.passed // tests.executed,
        "passed": done.exit_code == 0,
        "evidence_source": "actual_execution",
        "test_exit_code": done.exit_code,
    }
