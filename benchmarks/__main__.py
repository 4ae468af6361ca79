"""`python -m benchmarks [NAME...]`: each figure beside its baseline, as a Markdown table."""

import compileall
import importlib
import sys

import loopjudge

NAMES = ("latency", "startup", "logs", "scale", "sandbox", "tickets", "faults", "proof")

# As pip does on installing a wheel.
compileall.compile_dir(loopjudge.__path__[0], quiet=1)
print("| What | Measured | Baseline, in the same run | Target |\n|---|---|---|---|")
for name in sys.argv[1:] or NAMES:
    for row in importlib.import_module(f"benchmarks.{name}").measure():
        print(f"| {' | '.join(row)} |", flush=True)
