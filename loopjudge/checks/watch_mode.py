"""Seeing that a check will never end, because it waits for files to change."""

import re
import time
from contextlib import suppress
from pathlib import Path

from loopjudge.runners.read import read_log
from loopjudge.system.files import MIB

ADVICE = "it stays in watch mode and never ends; make it run once, as without --watch"

_QUIET_SECONDS = 3
# Where no summary shows that the run is over, a test may only be sleeping.
_SILENT_SECONDS = 12
_IDLE_SHARE = 0.2
_RUNNER = re.compile(r"(?:^|/)(?:jest|vitest|_?mocha|ava|pytest|test|--test)(?:\.[cm]?js)?$")
_FLAG = re.compile(r"--watch(?:All|-path=.*)?(?:=true)?|--looponfail")
_ONCE = re.compile(r"--watch(?:All)?=false|--no-watch|--run")
_WATCHER = re.compile(r"(?:^|/)(?:ptw|pytest-watch(?:er)?|cargo-watch)$")
_PROMPT = re.compile(
    r"(?i)(?:waiting|watching) for (?:file )?changes|watch usage|restarting on file change"
)


class WatchModeTimer:
    """Is asked again and again while a check runs."""

    def __init__(self, log: Path) -> None:
        self._log = log
        self._size, self._cpu_seconds = -1, 0.0
        self._since = self._asked = time.monotonic()

    def is_watching(self, pid: int) -> bool:
        now = time.monotonic()
        if now - self._asked < 1:
            return False
        size, (cpu_seconds, commands) = self._log.stat().st_size, _family(pid)
        is_busy = abs(cpu_seconds - self._cpu_seconds) > _IDLE_SHARE * (now - self._asked)
        if size != self._size or is_busy:
            self._since = now
        self._size, self._cpu_seconds, self._asked = size, cpu_seconds, now
        if now - self._since < _QUIET_SECONDS:
            return False
        is_watcher = any(map(_is_watcher, commands))
        if is_watcher and now - self._since >= _SILENT_SECONDS:
            return True
        return (is_watcher or self._shows_prompt()) and self._shows_summary()

    def _shows_prompt(self) -> bool:
        with open(self._log, "rb") as file:
            file.seek(max(0, self._size - 400))
            return _PROMPT.search(file.read(400).decode(errors="replace")) is not None

    def _shows_summary(self) -> bool:
        log = read_log(self._log) if self._size < 16 * MIB else None
        return log is not None and log.tests.outcome in ("green", "red", "empty")


def _is_watcher(words: list[str]) -> bool:
    if any(map(_WATCHER.search, words[:2])):
        return True
    has_flag = any(map(_FLAG.fullmatch, words)) and not any(map(_ONCE.fullmatch, words))
    return has_flag and any(map(_RUNNER.search, words))


def _family(pid: int) -> tuple[float, list[list[str]]]:
    """The processor time and the command lines of a process and all that it started."""
    import psutil

    cpu_seconds, commands = 0.0, []
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in (parent, *parent.children(recursive=True)):
            with suppress(psutil.Error):
                cpu_seconds += sum(process.cpu_times()[:4])
                commands.append([word.replace("\\", "/") for word in process.cmdline()])
    return cpu_seconds, commands
