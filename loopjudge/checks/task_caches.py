"""Turborepo and Nx replay a task's old output where they think that its inputs are unchanged."""

import re

SWITCHED_OFF = {
    "TURBO_FORCE": "true",
    "NX_SKIP_NX_CACHE": "true",
    # Nx would hide the output of a task that passes, and leave a daemon behind for each copy.
    "NX_DEFAULT_OUTPUT_STYLE": "static",
    "NX_DAEMON": "false",
}
ADVICE = "a task cache replayed an earlier run; use Turborepo's --force or Nx's --skip-nx-cache"

_REPLAYED = re.compile(r"(?m)^ *(?:Cached: +[1-9]\d* cached, |Nx read the output from the cache)")


def shows_replay(end_of_log: str) -> bool:
    return _REPLAYED.search(end_of_log) is not None
