"""The probes' CPU on real commits, beside three mutation testers that look only at a change.

    python -m benchmarks.peers CLONE RANGE

CLONE is a clean clone of a pytest project. `python`, `teeth`, `catchscore` and `testteeth` on PATH
must have its dependencies. Commits count if they change code and add tests, which pass.
"""

import argparse
import re
import shlex
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks import variants
from benchmarks.clone import Clone, borrowed, children_cpu
from benchmarks.loop import LOOPJUDGE
from benchmarks.proof import cost_of_suite, cost_of_verify

PYTEST = "python -m pytest -q"
# Each with its default settings, and how it says that it caught at least one mutant.
PEERS = {
    "catchscore": (f"catchscore --pytest {shlex.quote(PYTEST)}", r"Tests caught [1-9]"),
    "testteeth": ("testteeth run --base HEAD", r"(?i)\b[1-9]\d* killed|killed:? [1-9]"),
    "teeth": (f"teeth --base HEAD {shlex.quote(PYTEST)}", r"score: [1-9]"),
}


def _peers(clone: Clone, commit: str, limit_seconds: float) -> Iterator[tuple[str, float]]:
    """Those that gave a result in time."""
    for name, (command, has_worked) in PEERS.items():
        clone.check_out(f"{commit}^")
        clone.place(commit)
        before = children_cpu()
        output = Clone(clone.root, command, None, clone.cache).test(limit_seconds)[1]
        if re.search(has_worked, output):
            yield name, children_cpu() - before


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clone", type=Path)
    parser.add_argument("range")
    parser.add_argument("--limit", type=float, default=120, help="seconds for each peer")
    options, shares = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as folder:
        clone = Clone(options.clone.resolve(), PYTEST, None, Path(folder))
        commits = clone.ask("rev-list", "--first-parent", "--reverse", options.range).split()
        with borrowed(clone):
            for commit in commits:
                change = variants.Change(clone, commit)
                if not (change.changes_code and change.new_tests and clone.is_green(commit)):
                    continue
                verify = cost_of_verify(clone, commit, [LOOPJUDGE], must_ship=False)
                probes = verify.cpu_seconds - cost_of_suite(clone, commit).cpu_seconds
                peers = dict(_peers(clone, commit, options.limit))
                others = ", ".join(f"{name} {seconds:.1f} s" for name, seconds in peers.items())
                print(f"{commit[:8]} loopjudge {probes:.1f} s; {others or 'no peer'}", flush=True)
                if peers:
                    shares.append(probes / min(peers.values()))
    if shares:
        figures = f"median {median(shares):.2f}, from {min(shares):.2f} to {max(shares):.2f}"
        print(f"The probes' CPU over the fastest peer's, on {len(shares)} commits: {figures}")


if __name__ == "__main__":
    main()
