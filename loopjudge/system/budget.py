"""The time limit that several commands share, and the caller who waits for them."""

import math
import time
from collections.abc import Callable

from loopjudge.errors import CancelledError

_PROGRESS_SECONDS = 10


class TimeBudget:
    def __init__(
        self,
        limit_seconds: float,
        progress: Callable[[str], None],
        cancelled: Callable[[], bool],
        deadline: float | None = None,
    ) -> None:
        """`deadline` is the caller's own, by `time.monotonic`. It cuts the limit short."""
        self._told = time.monotonic()
        self._deadline = min(self._told + limit_seconds, deadline or math.inf)
        self.limit_seconds = max(0, round(self._deadline - self._told, 3))
        self._callers_deadline = deadline
        self.progress = progress
        self.cancelled = cancelled

    @property
    def left_seconds(self) -> float:
        return self._deadline - time.monotonic()

    def renewed(self, seconds: float) -> "TimeBudget":
        """So much time from now on, within the caller's deadline."""
        return TimeBudget(seconds, self.progress, self.cancelled, self._callers_deadline)

    def at_most(self, seconds: float | None) -> "TimeBudget":
        if seconds is None or seconds >= self.left_seconds:
            return self
        return TimeBudget(seconds, self.progress, self.cancelled)

    def tell(self, line: str) -> None:
        self._told = time.monotonic()
        self.progress(line)

    def keep_alive(self, line: Callable[[], str], every_seconds: float = _PROGRESS_SECONDS) -> None:
        """Call this often during long work. It shows progress, and raises if the caller gave up."""
        if self.cancelled():
            raise CancelledError("the checks were interrupted")
        if time.monotonic() - self._told >= every_seconds:
            self.tell(line())
