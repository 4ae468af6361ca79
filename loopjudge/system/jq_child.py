"""The script that runs one jq filter: a request on stdin, one JSON line per output on stdout."""

import json
import os
import sys

MEMORY_LIMIT_BYTES = 512 * 1024 * 1024


def _limit_resources() -> None:
    if sys.platform == "win32":
        return
    import resource

    # The limit on processor time ends an endless filter even if our parent is killed.
    for kind, limit in (
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_CPU, 30),
        (resource.RLIMIT_AS, MEMORY_LIMIT_BYTES),
    ):
        try:
            resource.setrlimit(kind, (limit, limit))
        except (OSError, ValueError):
            continue  # macOS refuses to limit memory.


def main() -> None:
    request = json.load(sys.stdin.buffer)
    sys.path[:] = request["path"]
    os.environ.clear()
    import jq

    _limit_resources()
    try:
        program = jq.compile(request["program"])
        for output in program.input_text(request["input"]) if "input" in request else ():
            sys.stdout.write(json.dumps(output) + "\n")
    except (ValueError, MemoryError, RecursionError) as error:
        sys.exit(str(error) or "it ran out of memory")


if __name__ == "__main__":
    main()
