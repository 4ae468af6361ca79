"""Why something could not be examined, and the one line that cures it."""

from typing import Literal, NamedTuple

Cure = Literal[
    "network", "plain_copy", "more_time", "repair", "accept", "approve", "grader", "hook_time"
]


class Obstacle(NamedTuple):
    cause: str
    """It completes "We could not examine the change, because ..."."""
    cure: Cure = "accept"


_IN_A_RUN: dict[Cure, str] = {
    "network": "If every server that they reach holds only test data, set `network = true` under "
    "[sandbox] in config.toml.",
    "plain_copy": "If wrong code can do no harm here, set `required = false` under [sandbox] in "
    "config.toml.",
    "more_time": "To allow more, raise `proof_seconds` under [evidence] in config.toml.",
    "repair": "Put that right, and then run `loopjudge override FIX --reason TEXT`.",
    "accept": 'To accept that, set `change_not_examined = "note"` under [findings] in config.toml.',
    "approve": "If the change is right, run `loopjudge override SHIP --reason TEXT`.",
    "grader": "To ask it again, change [grader] in config.toml, or put it right and run "
    "`loopjudge override FIX --reason TEXT`.",
    "hook_time": "Run `loopjudge install AGENT` again, and then "
    "`loopjudge override FIX --reason TEXT`.",
}
# A pull request has the base branch's settings and no run to override, so flags take their place.
_ALLOW = "use `--allow change_not_examined`, or the label `loopjudge:allow-change_not_examined`."
_ON_THE_BASE = "The settings that count are those of the base branch."
_IN_A_PULL_REQUEST: dict[Cure, str] = _IN_A_RUN | {
    "network": "If every server that they reach holds only test data, set the action's input "
    "`network` to true, or use `--network`.",
    "plain_copy": f"{_IN_A_RUN['plain_copy']} {_ON_THE_BASE}",
    "more_time": f"{_IN_A_RUN['more_time']} {_ON_THE_BASE}",
    "repair": "Put that right, and run the job again.",
    "accept": f"To accept that, {_ALLOW}",
    "approve": f"If the change is right, {_ALLOW}",
}


def render_cure(cure: Cure, *, is_pull_request: bool = False) -> str:
    return (_IN_A_PULL_REQUEST if is_pull_request else _IN_A_RUN)[cure]
