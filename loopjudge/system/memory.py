"""How much memory a process takes, together with all that it has started."""

import time
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import psutil

# Finding the family means a look at every process of the machine. Only a limit makes it urgent.
_URGENT_SECONDS, _FAMILY_SECONDS = 0.25, 1.0


class MemoryMeter:
    def __init__(self, limit_bytes: int | None) -> None:
        self._limit_bytes = limit_bytes
        self._family: list[psutil.Process] = []
        self._found_at = 0.0
        self.peak_bytes = 0

    @property
    def is_over_limit(self) -> bool:
        return self._limit_bytes is not None and self.peak_bytes > self._limit_bytes

    def look(self, pid: int) -> None:
        import psutil

        pause = _FAMILY_SECONDS if self._limit_bytes is None else _URGENT_SECONDS
        if time.monotonic() - self._found_at > pause:
            with suppress(psutil.Error):
                parent = psutil.Process(pid)
                self._family = [parent, *parent.children(recursive=True)]
            self._found_at = time.monotonic()
        resident_bytes = 0
        for process in self._family:
            with suppress(psutil.Error):
                resident_bytes += process.memory_info().rss
        self.peak_bytes = max(self.peak_bytes, resident_bytes)
