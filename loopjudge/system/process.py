"""Child processes: each has a time limit, and ends together with its own children."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from loopjudge.errors import CancelledError, LoopjudgeError
from loopjudge.system.files import MAX_DOCUMENT_BYTES, MAX_LOG_BYTES, MIB, writing
from loopjudge.system.memory import MemoryMeter
from loopjudge.system.temporary import mark_of

# A string is a shell command; a sequence is a program and its arguments.
Command = str | Sequence[str]

_LOOK_SECONDS = 0.05
_GRACE_SECONDS = 1.0
_KILLED = -9
# Of the space that was free when a command began.
_SPARED_SHARE = 0.2
# The shell's "not executable" and "not found", and cmd.exe's "not recognized".
_CANNOT_START = (126, 127, 9009)
_NOT_RECOGNIZED = re.compile(
    rb"(?m)^'.+' is not recognized as an internal or external command,"
    rb"(?:\s+operable program or batch file\.)?(?:\s+npm (?:ERR!|error).*)*\s*\Z"
)


class FillsDiskError(LoopjudgeError):
    """A command was ended because little space was left."""


class Finished(NamedTuple):
    exit_code: int
    seconds: float
    timed_out: bool = False
    overflowed: bool = False
    stdout: bytes = b""
    stderr: bytes = b""
    is_stuck: bool = False
    memory_bytes: int = 0

    @property
    def started(self) -> bool:
        return self.exit_code not in _CANNOT_START and not self.is_stuck


def run_logged(
    command: Command,
    log: Path,
    *,
    cwd: Path,
    timeout_seconds: float,
    env: Mapping[str, str] | None = None,
    cancelled: Callable[[], bool] = lambda: False,
    is_stuck: Callable[[int], bool] = lambda pid: False,
    memory_limit_bytes: int | None = None,
    spares_disk: bool = False,
) -> Finished:
    """Run with both output streams in `log`. Of endless output, only the beginning is kept.

    `cancelled` is asked twenty times a second; once it is true, CancelledError is raised.
    `is_stuck` is asked as often, with the process's id; once it is true, the command is ended.
    So it is once it takes more than `memory_limit_bytes`, together with its children.
    With `spares_disk`, it is ended with FillsDiskError before the disk that holds `log` is full.
    """
    meter = MemoryMeter(memory_limit_bytes)
    spared_bytes = shutil.disk_usage(log.parent).free * _SPARED_SHARE if spares_disk else 0

    def must_end(pid: int) -> bool:
        if spared_bytes and shutil.disk_usage(log.parent).free < spared_bytes:
            raise FillsDiskError("the tests were about to fill the temporary folder's disk")
        meter.look(pid)
        return meter.is_over_limit or is_stuck(pid)

    env = {**(os.environ if env is None else env), **mark_of(log)}
    with writing(log), open(log, "wb") as output:
        streams = (subprocess.DEVNULL, output, output)
        done = _run(command, streams, cwd, env, timeout_seconds, MAX_LOG_BYTES, cancelled, must_end)
        if done.overflowed:
            output.truncate(MIB)
    is_waiting = done.is_stuck and not meter.is_over_limit
    done = done._replace(is_stuck=is_waiting, memory_bytes=meter.peak_bytes)
    return done._replace(exit_code=9009) if done.exit_code == 1 and _lacks_program(log) else done


def _lacks_program(log: Path) -> bool:
    """`cmd /c` exits 1 where it would set its error level to 9009, and says why only in words."""
    with suppress(OSError), open(log, "rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - 1024))
        return _NOT_RECOGNIZED.search(file.read()) is not None
    return False


def run_captured(
    command: Command,
    *,
    timeout_seconds: float,
    cwd: Path | None = None,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    limit_bytes: int = MAX_DOCUMENT_BYTES,
    cancelled: Callable[[], bool] = lambda: False,
) -> Finished:
    """Run, and return what was printed. Output past `limit_bytes` ends the process."""
    # Files, not pipes: a grandchild that keeps a pipe open would keep us waiting.
    with (
        writing(Path(tempfile.gettempdir(), "loopjudge")),
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile() as stdout,
        tempfile.TemporaryFile() as stderr,
    ):
        given.write(stdin)
        given.seek(0)
        streams = (given, stdout, stderr)
        done = _run(command, streams, cwd, env, timeout_seconds, limit_bytes, cancelled)
        stdout.seek(0)
        stderr.seek(0)
        return done._replace(stdout=stdout.read(limit_bytes), stderr=stderr.read(limit_bytes))


def _run(
    command: Command,
    streams: tuple[IO[bytes] | int, IO[bytes], IO[bytes]],
    cwd: Path | None,
    env: Mapping[str, str] | None,
    timeout_seconds: float,
    limit_bytes: int,
    cancelled: Callable[[], bool],
    is_stuck: Callable[[int], bool] = lambda pid: False,
) -> Finished:
    stdin, stdout, stderr = streams
    began = time.monotonic()
    try:
        child = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            cwd=cwd,
            env=env,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        stderr.write(f"{error}\n".encode(errors="replace"))
        return Finished(127 if isinstance(error, FileNotFoundError) else 126, 0.0)
    try:
        while True:
            ended = _has_ended(child)
            seconds = time.monotonic() - began
            if max(os.fstat(file.fileno()).st_size for file in (stdout, stderr)) > limit_bytes:
                return Finished(_KILLED, seconds, overflowed=True)
            if ended:
                return Finished(child.returncode, seconds)
            if seconds > timeout_seconds:
                return Finished(_KILLED, seconds, timed_out=True)
            if is_stuck(child.pid):
                return Finished(_KILLED, seconds, is_stuck=True)
            if cancelled():
                raise CancelledError("the command was interrupted")
    finally:
        _end_family(child)


def _has_ended(child: subprocess.Popen[bytes]) -> bool:
    with suppress(subprocess.TimeoutExpired):
        child.wait(_LOOK_SECONDS)
    return child.returncode is not None


def _end_family(child: subprocess.Popen[bytes]) -> None:
    if child.returncode is None:
        import psutil

        # Walk the process tree, to reach children that have left the process group.
        family = []
        with suppress(psutil.Error):
            parent = psutil.Process(child.pid)
            family = [parent, *parent.children(recursive=True)]
        for member in family:
            with suppress(psutil.Error):
                member.terminate()
        with suppress(subprocess.TimeoutExpired):
            child.wait(_GRACE_SECONDS)
        for member in family:
            with suppress(psutil.Error):
                member.kill()
        child.kill()
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)
    child.wait()


class Detached:
    """A process that outlives this one, with its output appended to a file."""

    def __init__(self, command: Sequence[str], log: Path, cwd: Path | None = None) -> None:
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        with writing(log), open(log, "ab") as output:
            self._child = subprocess.Popen(
                command,
                cwd=cwd,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                creationflags=flags,
            )
        self.pid = self._child.pid

    def is_running(self) -> bool:
        return self._child.poll() is None

    def end(self) -> None:
        _end_family(self._child)


def loopjudge_command() -> list[str]:
    """How to start this installation of loopjudge, wherever PATH and the current folder point."""
    if not sys.executable:
        raise LoopjudgeError("cannot tell which Python is running loopjudge")
    return [sys.executable, "-P", "-m", "loopjudge"]


def windows_command_line(words: Sequence[str]) -> str:
    return subprocess.list2cmdline(words)
