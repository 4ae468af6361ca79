"""Opening a project for writing: the one lock, recovery, and the caches."""

import json
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from loopjudge.errors import LoopjudgeError
from loopjudge.loop.judge import reply
from loopjudge.loop.model.inputs import Inputs
from loopjudge.loop.paths import Paths
from loopjudge.loop.store.journal import Journal
from loopjudge.loop.store.publish import finish_publishing, is_shown
from loopjudge.loop.store.reply_cache import PATH, VERSION
from loopjudge.system import files, spare
from loopjudge.system.lock import is_held, locked, try_lock
from loopjudge.system.stamps import read_stamp, signature
from loopjudge.system.temporary import sweep
from loopjudge.system.work import work_folder

Tell = Callable[[str], None]


@contextmanager
def holding_lock(paths: Paths) -> Iterator[None]:
    spare.restore(paths.root)
    with locked(work_folder(paths.root) / "lock"):
        if _note_of_checks(paths).exists() and not is_held(paths.work / "checks.lock"):
            _clear_up_after_checks(paths)
        yield
        spare.keep(paths.root)


def try_checks_lock(paths: Paths, held: ExitStack) -> bool:
    """Take the turn to run the checks, if it is free, until `held` is closed."""
    descriptor = try_lock(work_folder(paths.root) / "checks.lock")
    if descriptor is not None:
        held.callback(os.close, descriptor)
        held.enter_context(_running_checks(paths))
    return descriptor is not None


@contextmanager
def holding_checks(
    paths: Paths, tell: Tell, cancelled: Callable[[], bool], deadline: float | None = None
) -> Iterator[None]:
    """The turn to run the checks. They take long, so they have a lock of their own."""
    told = False

    def while_waiting() -> bool:
        nonlocal told
        if not told:
            tell("waiting for another loopjudge, which is running the checks")
            told = True
        return cancelled()

    seconds = float("inf") if deadline is None else max(0, round(deadline - time.monotonic()))
    lock = work_folder(paths.root) / "checks.lock"
    with locked(lock, seconds, while_waiting), _running_checks(paths):
        yield


def read_checking_since(paths: Paths) -> float | None:
    with suppress(OSError):
        began = _note_of_checks(paths).stat().st_mtime
        return began if is_held(paths.work / "checks.lock") else None
    return None


def _note_of_checks(paths: Paths) -> Path:
    """It names the temporary folder of whoever runs the checks, and stays if they are killed."""
    return paths.work / "checks.temp"


@contextmanager
def _running_checks(paths: Paths) -> Iterator[None]:
    _clear_up_after_checks(paths)
    files.write_atomic(_note_of_checks(paths), os.fsencode(tempfile.gettempdir()), flush=False)
    try:
        yield
    finally:
        files.remove(_note_of_checks(paths))


def _clear_up_after_checks(paths: Paths) -> None:
    if place := files.read_bytes(_note_of_checks(paths)):
        sweep(os.fsdecode(place))
        files.remove(_note_of_checks(paths))


@contextmanager
def opened(paths: Paths, tell: Tell) -> Iterator[Journal]:
    """The journal under the lock, after finishing whatever a crash interrupted."""
    with holding_lock(paths):
        journal = Journal.read(paths)
        recover(journal, tell)
        yield journal
        journal.finish_writing()


def recover(journal: Journal, tell: Tell) -> None:
    paths = journal.paths
    if not journal.is_remembered:
        # Everything in these folders is written under the lock, so any draft was left by a crash.
        for folder in (paths.decision.parent, paths.phase.parent, paths.runs):
            files.remove_drafts(folder)
    if kept := journal.set_torn_line_aside():
        tell(f"the journal's last line was cut off, so it never counted; it is kept in {kept}")
    finish_publishing(journal)


def write_reply_cache(journal: Journal, standing_for: Inputs | None = None) -> None:
    """Cache the journal's state, and that its verdict is the answer to `standing_for`."""
    paths, run = journal.paths, journal.run

    def name(path: Path) -> str:
        return path.relative_to(paths.folder).as_posix()

    journals = (journal.path, paths.journal(run.number + 1))
    content = {
        "version": VERSION,
        "journals": {name(path): signature(path) for path in journals},
        "holds_agent": run.holds_agent,
    }
    is_published = run.standing is not None and is_shown(paths, run.standing)
    if standing_for and standing_for.stop is None and run.standing and is_published:
        content["reply"] = {
            "files": {
                **dict.fromkeys(map(name, paths.triage_inputs)),
                name(paths.validation): standing_for.report and standing_for.report.saved,
                name(paths.checkpoint): standing_for.checkpoint_saved,
                name(paths.decision): read_stamp(paths.decision),
            },
            "code": run.shipped_code,
            "generated": run.generated,
            "text": reply.render_reply(run.standing),
            "decision": run.standing.model_dump(mode="json"),
            "exit_code": reply.exit_code(run.standing),
        }
    data = json.dumps(content).encode()
    with suppress(LoopjudgeError):
        if files.read_bytes(paths.root / PATH, None) != data:
            files.write_atomic(paths.root / PATH, data, flush=False)
