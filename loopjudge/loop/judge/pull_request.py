"""The cures for an unexamined change, as they are applied to a pull request.

Its settings are the base branch's and it has no run to override, so flags take their place.
"""

from loopjudge.findings.finding import Found
from loopjudge.sandbox import obstacles

_ALLOW = "use `--allow change_not_examined`, or the label `loopjudge:allow-change_not_examined`."
_CURES = {
    obstacles.tests_fail("", refused=["a server"]).cure: (
        "If every server that they reach holds only test data, set the action's input `network` "
        "to true, or use `--network`."
    ),
    obstacles.ACCEPT: f"To accept that, {_ALLOW}",
    obstacles.APPROVE: f"If the change is right, {_ALLOW}",
}


def with_its_cure(finding: Found) -> Found:
    if not finding.is_for_a_person:
        return finding
    detail = f"{finding.detail} The settings that count are those of the base branch."
    for in_a_run, in_a_pull_request in _CURES.items():
        if finding.detail.endswith(in_a_run):
            detail = finding.detail.removesuffix(in_a_run) + in_a_pull_request
    return finding.model_copy(update={"detail": detail})
