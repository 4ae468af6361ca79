"""The command line: the only place that prints or exits."""

import sys


def main() -> None:
    from loopjudge.cli.app import run

    sys.exit(run(sys.argv[1:]))
