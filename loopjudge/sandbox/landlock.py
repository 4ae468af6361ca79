"""Confining a copy on Linux, where no namespace can be made."""

from pathlib import Path
from typing import TYPE_CHECKING

from loopjudge.sandbox.launcher.plan import write_plan
from loopjudge.sandbox.method import Setting

if TYPE_CHECKING:
    from loopjudge.sandbox.launcher.plan import Plan

_DEVICES = ["/dev/null", "/dev/zero", "/dev/full", "/dev/tty", "/dev/ptmx", "/dev/pts"]
# Python's multiprocessing, PostgreSQL and Chromium keep their locks and buffers here.
_SHARED_MEMORY = "/dev/shm"


def confine(setting: Setting, folder: Path, writable: list[str]) -> list[str]:
    plan: Plan = {
        "folder": str(folder),
        "writable": [*writable, *_DEVICES, _SHARED_MEMORY],
        "network": setting.network,
    }
    return write_plan(plan, str(setting.scratch))
