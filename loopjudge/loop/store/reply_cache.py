"""The last answer, with the stamps of every file that it depends on.

It holds no rule: it repeats what `reconcile` said for as long as none of those files has changed.
That lets a repeated `decide` and an idle stop hook answer before pydantic or typer is loaded.
"""

import json
import os

from loopjudge.root import FOLDER, WORK, read_unfinished
from loopjudge.system.stamps import read_stamp, signature

TYPE_CHECKING = False  # Importing typing would take a fifth of the time that we have.
if TYPE_CHECKING:
    from typing import Any

VERSION = 2
PATH = WORK + "/memo.json"


def _read_cache(root: str) -> "dict[str, Any] | None":
    """The cache, if the journal is still as it was when the cache was written."""
    path = os.path.join(root, PATH)
    try:
        if not os.path.isfile(path):
            return None
        with open(path, "rb") as file:
            cache: dict[str, Any] = json.load(file)
        if cache["version"] != VERSION:
            return None
        for name, expected in cache["journals"].items():
            if signature(os.path.join(root, FOLDER, name)) != expected:
                return None
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return None
    return cache


def may_hold_agent(root: str) -> bool:
    """False if it is certain that no run opened by `start` is still open."""
    if not os.path.isdir(os.path.join(root, FOLDER, "history", "runs")):
        unfinished = read_unfinished(root)
        return unfinished is not None and unfinished[1]
    cache = _read_cache(root)
    return cache is None or bool(cache.get("holds_agent", True))


def recall_reply(root: str, *, as_json: bool) -> tuple[str, int] | None:
    """The standing verdict's reply and exit code, if nothing that it depends on has changed."""
    reply = (_read_cache(root) or {}).get("reply")
    if not reply:
        return None
    for name, expected in reply["files"].items():
        if read_stamp(os.path.join(root, FOLDER, name)) != expected:
            return None
    if reply["code"] is not None:
        from loopjudge.project.tree.listing import fingerprint

        if fingerprint(root, reply["generated"], may_cache=False) != reply["code"]:
            return None
    text = json.dumps(reply["decision"], indent=2) if as_json else reply["text"]
    return text, reply["exit_code"]
