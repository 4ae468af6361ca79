"""Running one check, in the project or in a sandbox, and reading what it showed."""

import glob
import os
import re
import shlex
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from loopjudge.checks import task_caches, watch_mode
from loopjudge.checks.marks import parse_marks
from loopjudge.checks.models import TEST, CheckRun
from loopjudge.checks.relocate import PathRewriter, rewritten
from loopjudge.config.loop import Settings
from loopjudge.runners.diagnostics import parse_diagnostics, parse_lines
from loopjudge.runners.ids import without_volatile
from loopjudge.runners.read import read_junit, read_log
from loopjudge.runners.result import TestRun
from loopjudge.runners.unknown import likely_cause
from loopjudge.system.budget import TimeBudget
from loopjudge.system.files import MIB, open_regular
from loopjudge.system.process import Finished, run_logged
from loopjudge.system.secrets import Secrets
from loopjudge.system.stamps import signature
from loopjudge.text import one_line, printable

_MAX_DIAGNOSTICS = 10_000
_MAX_TEST_DIAGNOSTICS = 500
_MAX_LINES = 1_000_000
_TAIL_BYTES = 32_768
# Without -v, go gives no total, and says `ok` when every test is skipped. -C must come first.
_PLAIN_GO_TEST = re.compile(r"(?<![\w.-])go test(?![^\s;&|)])(?! +-C\b)(?![^;&|\n]* -(?:v|json)\b)")


class Site(NamedTuple):
    """Where and how a command runs."""

    folder: Path
    env: Mapping[str, str]
    junit: str | None = None
    """The glob of the reports that `test` writes."""
    rewriters: Sequence[PathRewriter] = ()
    """For the project's path in the command."""
    launcher: Sequence[str] = ()
    """The program that confines it."""
    restore_paths: Callable[[Path], None] = lambda output: None
    """Is given the log and each report before they are read."""
    memory_limit_bytes: int | None = None
    """For code that may be wrong. Such a run may not fill the disk either."""
    python_hook: Path | None = None
    """The folder of our `sitecustomize`, which a command that sets PYTHONPATH would drop."""


def commands_of(settings: Settings, suites: Iterable[str]) -> str:
    """The commands of `test` and of the other suites, as one."""
    return "; ".join(settings.checks.get(name, "") for name in (TEST, *suites))


def run_command(label: str, command: str, site: Site, log: Path, budget: TimeBudget) -> Finished:
    began, secrets = time.monotonic(), Secrets(site.folder)

    def progress() -> str:
        last = _last_line(secrets.mask(read_tail(log)))
        return f"{label}: {time.monotonic() - began:.0f} s  {last}".rstrip()

    def cancelled() -> bool:
        budget.keep_alive(progress)
        return False

    budget.tell(one_line(f"{label}: {command}", 120))
    command = _PLAIN_GO_TEST.sub(r"\g<0> -v", rewritten(command, site.rewriters))
    if site.python_hook:
        first = shlex.quote(str(site.python_hook)) + os.pathsep
        command = re.sub(r"\bPYTHONPATH=", lambda assignment: assignment[0] + first, command)
    return run_logged(
        [*site.launcher, "/bin/sh", "-c", command] if site.launcher else command,
        log,
        cwd=site.folder,
        env={**site.env, **task_caches.SWITCHED_OFF},
        memory_limit_bytes=site.memory_limit_bytes,
        spares_disk=site.memory_limit_bytes is not None,
        timeout_seconds=budget.left_seconds,
        cancelled=cancelled,
        is_stuck=watch_mode.WatchModeTimer(log).is_watching,
    )


def describe(
    name: str, command: str, done: Finished, site: Site, log: Path, budget: TimeBudget
) -> CheckRun:
    """This is the last reading of the log, so it leaves the file with its secrets masked."""
    error, secrets = None, Secrets(site.folder)
    if done.is_stuck:
        error = watch_mode.ADVICE
    elif done.timed_out:
        error = f"it was ended when the checks had run for {budget.limit_seconds:g} s"
    elif done.overflowed:
        error = "it was ended when its output passed 2 GiB"
    elif done.exit_code:
        tail = secrets.mask(read_tail(log))
        error = one_line((done.started and likely_cause(tail)) or _last_line(tail)) or None
    diagnostics: list[str] = []
    lines: list[str] = []
    unlisted = 0
    if done.exit_code and name == TEST:
        found = parse_diagnostics(islice(_lines(log), _MAX_DIAGNOSTICS))
        diagnostics = list(dict.fromkeys(_first(found, secrets)[0]))[:_MAX_TEST_DIAGNOSTICS]
    elif done.exit_code and done.started and not (done.timed_out or done.overflowed):
        diagnostics, unlisted = _first(parse_diagnostics(_lines(log)), secrets)
        if not diagnostics:
            lines, unlisted = _first(parse_lines(_lines(log)), secrets)
    secrets.mask_file(log)
    return CheckRun(
        name=name,
        command=command,
        exit_code=done.exit_code,
        started=done.started,
        timed_out=done.timed_out,
        error=error,
        diagnostics=diagnostics,
        lines=lines,
        unlisted=unlisted,
        seconds=round(done.seconds, 2),
        memory_bytes=done.memory_bytes,
    )


def run_tests(
    label: str, name: str, command: str, site: Site, log: Path, budget: TimeBudget
) -> CheckRun:
    """Run a check that may be a suite."""
    junit = site.junit if name == TEST else None
    before = find_reports(site.folder, junit)
    done = run_command(label, command, site, log, budget)
    after = find_reports(site.folder, junit)
    written = [site.folder / path for path in sorted(after) if after[path] != before.get(path)]
    for output in (log, *written):
        site.restore_paths(output)
    read = read_log(log, site.folder)
    tests = read.tests if read else TestRun()
    if written:
        tests = _combine(tests, read_junit(written, site.folder))
    check = describe(name, command, done, site, log, budget).changed(tests=tests)
    if name != TEST and tests.runner is None:
        return check

    tail = printable(read_tail(log))
    doubt = None
    if task_caches.shows_replay(tail):
        doubt = task_caches.ADVICE
    elif junit and not written:
        doubt = f"it wrote no file that matches [evidence] junit (`{junit}`)"
    if doubt and check.passed:
        incomplete = {"outcome": "incomplete", "recognised": True, "can_ship": False}
        return check.changed(error=doubt, tests=tests.model_copy(update=incomplete))
    is_short_script = tests.runner is None and len(tail) < _TAIL_BYTES // 2
    if is_short_script and not tests.can_ship:
        check = check.changed(marks=parse_marks(tail))
    # Tests that ran show that the command started, whatever it exited with.
    return check.changed(started=check.started or (bool(tests.executed) and not done.is_stuck))


def find_reports(folder: Path, pattern: str | None) -> dict[str, str | None]:
    """The JUnit files, each with its signature."""
    names = glob.glob(pattern, root_dir=folder, recursive=True) if pattern else []
    return {
        Path(name).as_posix(): signature(folder / name)
        for name in names
        if os.path.isfile(folder / name)
    }


def _combine(logged: TestRun, reported: TestRun) -> TestRun:
    """The XML names tests best, but it cannot outvote a log that shows a failure."""
    if reported.outcome != "red" and logged.outcome in ("red", "incomplete"):
        update = logged.model_dump(
            include={"outcome", "failed_tests", "load_errors", "errors", "first_error", "failed"}
        )
        return reported.model_copy(update=update | {"can_ship": False})
    return reported


def _first(complaints: Iterable[str], secrets: Secrets) -> tuple[list[str], int]:
    """Those that we keep, and how many more there are."""
    rest = iter(complaints)
    kept = [without_volatile(secrets.mask(one)) for one in islice(rest, _MAX_DIAGNOSTICS)]
    return kept, sum(1 for _ in rest)


def _lines(log: Path) -> Iterator[str]:
    file = open_regular(log, None)
    if file is None:
        return
    with file:
        for line in islice(iter(lambda: file.readline(MIB), b""), _MAX_LINES):
            yield printable(line[:2000].decode(errors="replace")).rstrip()[:1000]


def read_tail(log: Path) -> str:
    file = open_regular(log, None)
    if file is None:
        return ""
    with file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - _TAIL_BYTES))
        return file.read(_TAIL_BYTES).decode(errors="replace")


def _last_line(text: str) -> str:
    return one_line((text.strip().splitlines() or [""])[-1], 160)
