"""Checking each agent in which the judge is installed."""

from loopjudge.agents.doctor.director import diagnose_director
from loopjudge.agents.doctor.evaluators import diagnose_evaluators
from loopjudge.agents.doctor.hooks import diagnose_hook
from loopjudge.agents.doctor.installed import reinstall
from loopjudge.agents.hosts import HOSTS
from loopjudge.agents.install.backups import Backups
from loopjudge.agents.install.director import DIRECTOR
from loopjudge.agents.models import Diagnosis, failure, warning
from loopjudge.config.loop import Settings
from loopjudge.errors import LoopjudgeError
from loopjudge.loop.model.run import Run
from loopjudge.loop.model.snapshot import Checkpoint
from loopjudge.loop.paths import Paths


def diagnose_agents(
    paths: Paths, run: Run, settings: Settings, checkpoint: Checkpoint | None
) -> list[Diagnosis]:
    found, installed = [], []
    try:
        installed = Backups(paths).agents
    except LoopjudgeError as error:
        found.append(warning("backups", str(error), "restore or remove that file"))
    rounds = (run if run.status == "open" else Run()).cap(checkpoint, settings)
    for host in HOSTS.values():
        found += diagnose_hook(paths.root, host, host.name in installed, settings, rounds)
    has_hook = any(name in HOSTS for name in installed)
    if has_hook and run.holds_agent and checkpoint and checkpoint.status == "in_progress":
        reason = "a stop hook of ours and the checkpoint's loop would both drive this run"
        repair = "uninstall the stop hook, or run that loop without `loopjudge start`"
        found.append(warning("two_loops", reason, repair))
    try:
        found += diagnose_director(paths, run, DIRECTOR in installed, checkpoint)
    except LoopjudgeError as error:
        found.append(failure(DIRECTOR, str(error), reinstall(DIRECTOR)))
    found += diagnose_evaluators(paths.root, installed)
    repair = "`loopjudge install AGENT` does it; a shell loop and CI need none"
    return found or [warning("agents", "the judge is not installed in any agent", repair)]
