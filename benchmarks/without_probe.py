"""loopjudge with one of its probes left out, to see what that probe stops.

    python benchmarks/commits.py ... --loopjudge "python $PWD/benchmarks/without_probe.py PROBE"

PROBE is the name of a function in `PROBES`.
"""

import sys

from loopjudge.cli import main
from loopjudge.examine import examination

if __name__ == "__main__":
    probes = {probe.run.__name__: probe for probe in examination.PROBES}
    if len(sys.argv) < 2 or not probes.pop(sys.argv.pop(1), None):
        sys.exit(f"name one of: {' '.join(probes)}")
    examination.PROBES = tuple(probes.values())
    main()
