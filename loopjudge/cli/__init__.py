"""The command line: the only place that prints or exits."""

import sys


def main() -> None:
    from loopjudge.cli.shortcuts import answer_at_once

    arguments = sys.argv[1:]
    code = answer_at_once(arguments)
    if code is None:
        from loopjudge.cli.app import run

        code = run(arguments)
    sys.exit(code)
