"""Confine a command, run it, and end every process that it leaves behind."""

import os
import signal
import sys
from contextlib import suppress

# ruff: noqa: E402
assert sys.platform == "linux"

from loopjudge.sandbox.launcher import landlock, libc, namespaces
from loopjudge.sandbox.launcher.edits import apply_edits
from loopjudge.sandbox.launcher.plan import FAILED, REFUSED, read_plan, report_path
from loopjudge.sandbox.launcher.servers import read_servers
from loopjudge.sandbox.launcher.supervisor import Supervisor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn

    from loopjudge.sandbox.launcher.plan import Plan

_COULD_NOT_START = 126


def main(parent: str, scratch: str, *command: str) -> "NoReturn":
    report = os.open(report_path(scratch), os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND)

    def tell(word: str, text: str) -> None:
        os.write(report, os.fsencode(f"{word} {text}\n"))

    # Every process that is forked below leaves through these lines too.
    try:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
        code = _launch(read_plan(scratch), int(parent), command, lambda text: tell(REFUSED, text))
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        tell(FAILED, f"{place}{error.strerror}")
        code = _COULD_NOT_START
    os._exit(code)


def _launch(
    plan: "Plan", parent: int, command: tuple[str, ...], note_refusal: "Callable[[str], None]"
) -> int:
    if "covers" in plan:
        namespaces.cover(plan["covers"])
        os.chdir(plan["folder"])
        _replace_with(command)
    has_namespaces = "mounts" in plan
    servers = None if plan["network"] else read_servers()
    if has_namespaces:
        namespaces.enter(network=plan["network"])
    _end_with(parent)
    if has_namespaces:
        # The child is the first process of the new namespace, which ends when it does.
        if first := os.fork():
            return _wait_for(first)
        libc.set_option(libc.SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
        namespaces.furnish(plan["mounts"], network=plan["network"])
    if "edits" in plan:
        apply_edits(*plan["edits"])
    os.chdir(plan["folder"])

    libc.set_option(libc.SET_NO_NEW_PRIVILEGES, 1)
    supervisor = Supervisor(plan["writable"], servers, note_refusal, has_namespaces=has_namespaces)
    if (child := os.fork()) == 0:
        if not has_namespaces:
            landlock.restrict(plan["writable"])
        _become(command)
    supervisor.start()
    return _wait_for(child)


def _become(command: tuple[str, ...]) -> "NoReturn":
    # A script that ends with `kill 0` must not reach us.
    os.setsid()
    _replace_with(command)


def _replace_with(command: tuple[str, ...]) -> "NoReturn":
    # Python ignores these two, and a program that it starts would do so too.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(command[0], command)


def _end_with(parent: int) -> None:
    """Be told when loopjudge is killed, and inherit every orphan of the command."""
    libc.set_option(libc.SET_PARENT_DEATH_SIGNAL, signal.SIGTERM)
    libc.set_option(libc.SET_CHILD_SUBREAPER, 1)
    if os.getppid() != parent:
        sys.exit(128 + signal.SIGTERM)


def _wait_for(child: int) -> int:
    """The child's exit code, as a shell gives it. Orphans are reaped as they end."""
    try:
        while (ended := os.wait())[0] != child:
            pass
    except SystemExit:
        # Outside a namespace, /proc no longer shows this child.
        with suppress(ProcessLookupError):
            os.kill(child, signal.SIGKILL)
        raise
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        _end_descendants()
    code = os.waitstatus_to_exitcode(ended[1])
    return code if code >= 0 else 128 - code


def _end_descendants() -> None:
    """The children of a process that we kill become ours, so this goes on until there are none."""
    try:
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                for child in _children():
                    os.kill(child, signal.SIGKILL)
                os.wait()
    except ChildProcessError:
        pass


def _children() -> list[int]:
    children = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{name}/stat", "rb") as file:
                _state, parent, *_ = file.read().rpartition(b")")[2].split()
        except (OSError, ValueError):
            continue  # It has just ended.
        if int(parent) == os.getpid():
            children.append(int(name))
    return children
