"""Confining a copy on Linux, where no namespace can be made."""

from pathlib import Path
from typing import TYPE_CHECKING

from loopjudge.sandbox.launcher.plan import write_plan
from loopjudge.sandbox.method import Layout

if TYPE_CHECKING:
    from loopjudge.sandbox.launcher.plan import Plan

_DEVICES = ["/dev/null", "/dev/zero", "/dev/full", "/dev/tty", "/dev/ptmx", "/dev/pts"]
# Python's multiprocessing, PostgreSQL and Chromium keep their locks and buffers here.
_SHARED_MEMORY = "/dev/shm"


def confine(layout: Layout, folder: Path, writable: list[str]) -> list[str]:
    holds_project = layout.project.resolve().is_relative_to(_SHARED_MEMORY)
    plan: Plan = {
        "folder": str(folder),
        "writable": [*writable, *_DEVICES, *([] if holds_project else [_SHARED_MEMORY])],
        "network": layout.network,
    }
    return write_plan(plan, str(layout.scratch))
