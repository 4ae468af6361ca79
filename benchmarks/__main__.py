"""`python -m benchmarks [NAME...]`: each figure beside its baseline, as a Markdown table."""

import importlib
import sys

NAMES = ("latency", "startup", "logs", "scale", "tickets", "faults")

print("| What | Measured | Baseline, in the same run | Target |\n|---|---|---|---|")
for name in sys.argv[1:] or NAMES:
    for row in importlib.import_module(f"benchmarks.{name}").measure():
        print(f"| {' | '.join(row)} |", flush=True)
