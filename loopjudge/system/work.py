"""The folder of our locks and caches."""

from pathlib import Path

from loopjudge.root import WORK
from loopjudge.system import files


def work_folder(root: Path) -> Path:
    """Make the folder, hidden from git, if it is not there."""
    folder = root / WORK
    if not (folder / ".gitignore").exists():
        files.write_atomic(folder / ".gitignore", "*\n", flush=False)
    return folder
