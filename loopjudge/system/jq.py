"""Users' jq filters.

libjq holds the GIL, ignores signals, can abort its process and can read the environment, so each
filter runs in a child with a time limit, a memory limit and an empty environment.
"""

import json
import os
import sys
from typing import Any

from loopjudge.errors import InputError
from loopjudge.system.documents import parse_json
from loopjudge.system.process import run_captured
from loopjudge.text import one_line

TIMEOUT_SECONDS = 5

_CHILD = os.path.join(os.path.dirname(__file__), "jq_child.py")


def run_filter(program: str, value: object, source: str) -> list[Any]:
    """Every output of `program` for `value`. Errors name `source`."""
    # jq refuses half a surrogate pair, which a cut-off emoji leaves.
    text = json.dumps(value, ensure_ascii=False).encode(errors="replace").decode()
    return _ask({"program": program, "input": text}, source)


def check_filter(program: str, source: str) -> None:
    """Raise InputError unless `program` compiles."""
    _ask({"program": program}, source)


def _ask(request: dict[str, str], source: str) -> list[Any]:
    done = run_captured(
        [sys.executable, "-I", "-S", _CHILD],
        stdin=json.dumps({**request, "path": [entry for entry in sys.path if entry]}).encode(),
        # Python does not start on Windows without SYSTEMROOT.
        env={name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ},
        timeout_seconds=TIMEOUT_SECONDS,
    )
    if done.timed_out:
        raise InputError(f"{source}: the jq filter did not finish within {TIMEOUT_SECONDS} s")
    if done.overflowed:
        raise InputError(f"{source}: the jq filter gave more than the limit of 8 MiB")
    if done.exit_code != 0:
        said = one_line(done.stderr.decode(errors="replace")) or "it ran out of memory"
        raise InputError(f"{source}: the jq filter failed: {said}")
    return [parse_json(line, source) for line in done.stdout.decode().splitlines()]
