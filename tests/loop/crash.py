"""Runs a command of loopjudge, and dies as `kill -9` would just after its Nth write."""

import os
import sys

from loopjudge.cli.app import run

left = int(sys.argv[1])


def fatal(call):
    def counted(*arguments, **options):
        global left
        result = call(*arguments, **options)
        left -= 1
        if left == 0:
            os._exit(137)
        return result

    return counted


os.write, os.replace, os.fsync = map(fatal, (os.write, os.replace, os.fsync))
sys.exit(run(sys.argv[2:]))
