"""A folder that may hold a suite, and what can be started from it."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from loopjudge.errors import InputError
from loopjudge.system import files


class Commands(NamedTuple):
    """What one toolchain offers in one folder."""

    test: str | None = None
    types: str | None = None
    """Its type check, or else its build."""
    needs_app: bool = False
    """The tests drive a browser against a running application."""


@dataclass(frozen=True)
class Folder:
    root: Path
    path: Path

    def has(self, *patterns: str) -> bool:
        return any(any(self.path.glob(pattern)) for pattern in patterns)

    def text(self, *patterns: str) -> str:
        """The files that match, joined. One that cannot be read is empty."""
        return "\n".join(read(path) for pattern in patterns for path in self.path.glob(pattern))

    def upward(self) -> Iterator["Folder"]:
        """It, and each folder above it in the project. A workspace installs at its top."""
        for path in (self.path, *self.path.parents):
            if path.is_relative_to(self.root):
                yield Folder(self.root, path)

    def can_start(self, command: str) -> bool:
        program = command.split()[0]
        if "/" in program or os.sep in program:
            return (self.path / program).exists()
        return shutil.which(program) is not None


def read(path: Path) -> str:
    try:
        return files.read_text(path) or ""
    except InputError:
        return ""
