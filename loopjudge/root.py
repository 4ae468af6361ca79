"""Finding the project. Imports only `os`, because a stop hook asks on every turn of an agent."""

import os

FOLDER = ".self-evolving-loop"
# Locks, caches and the baseline: private to loopjudge, and ignored by git.
WORK = FOLDER + "/work"


def find_root(start: str, marker: str = FOLDER) -> str | None:
    """The nearest folder, from `start` upward, that holds `marker`."""
    folder = os.path.abspath(start)
    while not os.path.exists(os.path.join(folder, marker)):
        parent = os.path.dirname(folder)
        if parent == folder:
            return None
        folder = parent
    return folder
