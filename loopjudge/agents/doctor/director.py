"""Checking loopjudge as the DECIDE phase of director-mode-lite's `/evolving-loop`."""

from collections.abc import Iterator

from loopjudge.agents.doctor.installed import program_faults, reinstall
from loopjudge.agents.install import director, thin
from loopjudge.agents.install.director import DIRECTOR
from loopjudge.agents.install.git_exclude import is_exposed
from loopjudge.agents.models import Diagnosis, failure, success, warning
from loopjudge.loop.model.run import Run
from loopjudge.loop.model.snapshot import Checkpoint
from loopjudge.loop.paths import Paths
from loopjudge.system import files
from loopjudge.text import listed


def diagnose_director(
    paths: Paths, run: Run, was_installed: bool, checkpoint: Checkpoint | None
) -> list[Diagnosis]:
    judges = {name: files.read_text(paths.root / name) for name in director.judges_in(paths.root)}
    if not was_installed and not any(map(thin.is_thin, judges.values())):
        if not any(judges.values()):
            return []
        reason = "/evolving-loop is still judged by its own model agent"
        return [warning(DIRECTOR, reason, reinstall(DIRECTOR))]
    faults = [
        *(fault for name, text in judges.items() for fault in _judge_faults(name, text)),
        *_learn_faults(paths),
        *_stash_faults(paths, judges),
        *_checkpoint_faults(run, checkpoint),
    ]
    return faults or [success(DIRECTOR, "loopjudge is the DECIDE phase of /evolving-loop")]


def _judge_faults(name: str, text: str | None) -> Iterator[Diagnosis]:
    if text and thin.is_thin(text):
        yield from program_faults(DIRECTOR, name, thin.command_in(text) or "")
    else:
        fate = "is gone" if text is None else "was overwritten, as `install.sh --update` does"
        yield failure(DIRECTOR, f"{name} {fate}, so a model decides", reinstall(DIRECTOR))


def _learn_faults(paths: Paths) -> Iterator[Diagnosis]:
    for name in director.LEARNERS:
        if director.asks_the_validator(files.read_bytes(paths.root / name) or b""):
            reason = f"{name} refuses to learn from a report without evidence_source"
            yield warning(DIRECTOR, reason, reinstall(DIRECTOR))
    if not paths.archive.is_dir():
        reason = "reports/rounds/ is gone, so LEARN sees only the latest report"
        yield warning(DIRECTOR, reason, reinstall(DIRECTOR))


def _stash_faults(paths: Paths, judges: dict[str, str | None]) -> Iterator[Diagnosis]:
    names = [name for name, text in judges.items() if thin.is_thin(text)]
    names += [path.relative_to(paths.root).as_posix() for path in (paths.config, paths.journal(1))]
    if exposed := [name for name in names if is_exposed(paths.root, name)]:
        reason = f"the loop's `git stash -u` would take {listed(exposed)}"
        repair = f"{reinstall(DIRECTOR)}, and commit config.toml if git tracks it"
        yield failure(DIRECTOR, reason, repair)


def _checkpoint_faults(run: Run, checkpoint: Checkpoint | None) -> Iterator[Diagnosis]:
    theirs = checkpoint and checkpoint.max_iterations
    ours = run.max_iterations if run.status == "open" else None
    if theirs and ours and theirs < ours:
        reason = f"the loop has a cap of {theirs} iterations, below our {ours}"
        yield failure(DIRECTOR, reason, "raise max_iterations in state/checkpoint.json by hand")
