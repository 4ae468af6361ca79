"""Whether changes can be examined here, so that people learn it at set-up and not at night."""

from pathlib import Path

from loopjudge.agents.models import Diagnosis, failure, success, warning
from loopjudge.checks.models import TEST, CheckRun
from loopjudge.checks.observation import Observation
from loopjudge.config.loop import Settings
from loopjudge.findings.cures import Obstacle, render_cure
from loopjudge.project.tree.listing import list_files
from loopjudge.sandbox import obstacles
from loopjudge.sandbox.choice import PLAIN_COPY
from loopjudge.sandbox.runs import Sandbox
from loopjudge.system.budget import TimeBudget

_CHECK = "sandbox"


def diagnose_sandbox(
    root: Path, settings: Settings, results: list[CheckRun], budget: TimeBudget
) -> Diagnosis:
    """`results` are those of the checks in the project. If the tests ended there, they run here."""
    seen = Observation(code="", results=results)
    with Sandbox(root, list_files(root, may_cache=False), settings, seen, budget) as sandbox:
        choice = sandbox.choice
        if isinstance(choice, Obstacle):
            return _fault(settings, choice)
        uses = f"the sandbox is {choice.name}"
        if not any(
            check.name == TEST and check.started and not check.timed_out for check in results
        ):
            return success(_CHECK, f"{uses}; the tests were not tried in it")
        control = sandbox.control()

    if control.obstacle == obstacles.TIME_IS_UP:
        reason = f"{uses}, and the tests did not finish there in time"
        return warning(_CHECK, reason, "try `loopjudge verify`, which allows them longer")
    if control.obstacle and (seen.is_green or control.result.refused):
        return _fault(settings, control.obstacle, f"{uses}, but ")
    if control.obstacle:
        reason = f"{uses}, and the tests fail both there and in the project"
        return warning(_CHECK, reason, "try again once they pass")
    if control.leaves_tests_out:
        cause, cure = control.why_unreliable
        reason = f"{uses}, but {cause}; code that only those tests reach cannot be examined"
        return warning(_CHECK, reason, render_cure(cure))
    if choice.name == PLAIN_COPY:
        reason = f"no sandbox works here, so code that we break on purpose runs in {PLAIN_COPY}"
        return warning(_CHECK, reason, "make sure that the tests can reach nothing of value")
    return success(_CHECK, f"{uses}, and the tests give the same result there")


def _fault(settings: Settings, obstacle: Obstacle, opening: str = "") -> Diagnosis:
    reason = f"{opening}{obstacle.cause}, so changes cannot be examined"
    stops_a_loop = settings.findings.get("change_not_examined", "bar") == "bar"
    return (failure if stops_a_loop else warning)(_CHECK, reason, render_cure(obstacle.cure))
