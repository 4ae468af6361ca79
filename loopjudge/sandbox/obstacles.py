"""Why a run in the sandbox shows nothing, and the one line that cures it."""

from collections.abc import Sequence
from typing import NamedTuple

from loopjudge.text import listed

ACCEPT = 'To accept that, set `change_not_examined = "note"` under [findings] in config.toml.'
APPROVE = "If the change is right, run `loopjudge override SHIP --reason TEXT`."


class Obstacle(NamedTuple):
    cause: str
    """It completes a sentence such as "The change was not examined, because ..."."""
    cure: str = ACCEPT


TIME_IS_UP = Obstacle(
    "the time was up", "To allow more, raise `proof_seconds` under [evidence] in config.toml."
)
DID_NOT_END = Obstacle("the tests did not end in the sandbox")


def no_sandbox(failures: Sequence[str]) -> Obstacle:
    details = f" ({'; '.join(failures)})" if failures else ""
    return Obstacle(
        f"no sandbox works on this machine{details}",
        "If wrong code can do no harm here, set `required = false` under [sandbox] in config.toml.",
    )


def not_made(error: str) -> Obstacle:
    return Obstacle(
        f"the sandbox could not be set up ({error})",
        "Put that right, and then run `loopjudge override FIX --reason TEXT`.",
    )


def cannot_start(error: str) -> Obstacle:
    return Obstacle(f"the test command cannot start in the sandbox ({error})")


def out_of_memory(limit_bytes: int) -> Obstacle:
    return Obstacle(f"the tests took over {limit_bytes / 2**30:.1f} GiB of memory in the sandbox")


def tests_fail(failure: str, refused: Sequence[str]) -> Obstacle:
    """For a failure that the sandbox has caused."""
    if not refused:
        return Obstacle(f"the tests do not work in the sandbox ({failure})")
    return Obstacle(
        f"the tests need a server that the sandbox keeps them from ({listed(refused)})",
        "If every server that they reach holds only test data, set `network = true` under "
        "[sandbox] in config.toml.",
    )
