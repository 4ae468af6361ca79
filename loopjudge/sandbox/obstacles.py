"""Why a run in the sandbox shows nothing."""

from collections.abc import Sequence

from loopjudge.findings.cures import Obstacle
from loopjudge.text import listed

TIME_IS_UP = Obstacle("the time was up", "more_time")
DID_NOT_END = Obstacle("the tests did not end in the sandbox")


def no_sandbox(failures: Sequence[str]) -> Obstacle:
    details = f" ({'; '.join(failures)})" if failures else ""
    return Obstacle(f"no sandbox works on this machine{details}", "plain_copy")


def not_made(error: str) -> Obstacle:
    return Obstacle(f"the sandbox could not be set up ({error})", "repair")


def cannot_start(error: str) -> Obstacle:
    return Obstacle(f"the test command cannot start in the sandbox ({error})")


def out_of_memory(limit_bytes: int) -> Obstacle:
    return Obstacle(f"the tests took over {limit_bytes / 2**30:.1f} GiB of memory in the sandbox")


def tests_fail(failure: str, refused: Sequence[str]) -> Obstacle:
    """For a failure or a skip that the sandbox has caused."""
    if not refused:
        return Obstacle(f"the tests do not work in the sandbox ({failure})")
    return Obstacle(
        f"the tests need a server that the sandbox blocks ({listed(refused)})", "network"
    )
