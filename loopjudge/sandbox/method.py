"""What every kind of sandbox offers."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, Protocol

from loopjudge.checks.command import Site
from loopjudge.project.edits import Edits, LargeVersion
from loopjudge.project.tree.blobs import EXECUTABLE, LINK
from loopjudge.project.tree.listing import Files
from loopjudge.system.budget import TimeBudget
from loopjudge.system.temporary import remove_tree


class Layout(NamedTuple):
    """The project that a sandbox is for, and where its own files are."""

    project: Path
    today: Files
    junit: str | None
    network: bool
    scratch: Path
    """A temporary folder that is the sandbox's own."""

    @property
    def shared(self) -> Path:
        """What the tests write here, we can read afterwards."""
        return self.scratch / "shared"

    @property
    def log(self) -> Path:
        return self.scratch / "output.txt"


class Method(Protocol):
    def trial(self) -> list[str]:
        """The words that confine a trivial command. Raises OSError if this method cannot work."""

    def prepare(self, edits: Edits, budget: TimeBudget) -> Site:
        """Today's files with these edits. Nothing is left of the run before."""

    @property
    def leaves_files_out(self) -> bool:
        """Large folders that are not code were left out, to save time."""

    def widen(self) -> None:
        """Bring those in, from the next run on."""


def stage_edits(
    edits: Edits,
    folder: Path,
    rewrite: Callable[[str, str, bytes], bytes] = lambda path, mode, content: content,
) -> dict[str, str | None]:
    """Write each version into the folder, for `apply_edits`."""
    remove_tree(folder)
    folder.mkdir()
    staged: dict[str, str | None] = dict.fromkeys(edits)
    for number, (path, version) in enumerate(edits.items()):
        if version is None:
            continue
        file = folder / str(number)
        staged[path] = str(file)
        content = rewrite(path, version.mode, version.content)
        if version.mode == LINK:
            file.symlink_to(os.fsdecode(content))
            continue
        with open(file, "wb") as target:
            if isinstance(version, LargeVersion):
                version.write_to(target)
            else:
                target.write(content)
        file.chmod(0o755 if version.mode == EXECUTABLE else 0o644)
    return staged
