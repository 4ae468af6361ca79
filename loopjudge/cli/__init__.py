"""The command line: the only place that prints or exits."""

import gc
import io
import os
import sys


def main() -> None:
    from loopjudge.cli.shortcuts import answer_at_once

    # Importing makes many objects and no garbage, so collecting then wastes time.
    gc.set_threshold(100_000)
    # A caller that wants only the exit code may have closed these.
    sys.stdout = sys.stdout or io.TextIOWrapper(io.FileIO(os.devnull, "w"))
    sys.stderr = sys.stderr or io.TextIOWrapper(io.FileIO(os.devnull, "w"))
    arguments = sys.argv[1:]
    if arguments[:1] == ["watch"]:
        import signal

        # SIGTERM is how a watcher is meant to end, also while it is still loading.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        code = answer_at_once(arguments)
        if code is None:
            from loopjudge.cli.app import run

            code = run(arguments)
    finally:
        gc.freeze()  # Skips the last collection, at exit.
    sys.exit(code)
