"""How many real commits does loopjudge hold up?

    python benchmarks/commits.py REPOSITORY RANGE TEST_COMMAND [--setup COMMAND]

For each commit on the first-parent line of RANGE, in a clone of REPOSITORY: check out the parent,
`start`, put the commit's files in place without committing them, and `verify`.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

LOOPJUDGE = [sys.executable, "-P", "-m", "loopjudge"]


def run(folder, *command, check=True):
    return subprocess.run(command, cwd=folder, check=check, capture_output=True, text=True)


def install(clone, setup):
    if setup:
        subprocess.run(setup, shell=True, cwd=clone, check=True, stdout=subprocess.DEVNULL)


def judge(clone, commit, test_command, setup):
    state = clone / ".self-evolving-loop"
    shutil.rmtree(state, ignore_errors=True)
    run(clone, "git", "checkout", "--force", "--detach", f"{commit}^")
    state.mkdir()
    (state / "config.toml").write_text(f"[checks]\ntest = {json.dumps(test_command)}\n")
    install(clone, setup)
    run(clone, *LOOPJUDGE, "start")
    run(clone, "git", "read-tree", "--reset", "-u", commit)
    install(clone, setup)
    return json.loads(run(clone, *LOOPJUDGE, "verify", "--json", check=False).stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("range", help="such as HEAD~20..HEAD")
    parser.add_argument("test_command")
    parser.add_argument("--setup", help="installs what the tests need; run after each checkout")
    options = parser.parse_args()
    listing = run(options.repository, "git", "rev-list", "--first-parent", options.range)
    verdicts = Counter()
    with tempfile.TemporaryDirectory() as folder:
        clone = Path(folder, "project")
        run(folder, "git", "clone", options.repository.resolve(), clone)
        for commit in reversed(listing.stdout.split()):
            began = time.monotonic()
            result = judge(clone, commit, options.test_command, options.setup)
            verdict = result["decision"] or "blocked"
            verdicts[verdict] += 1
            subject = run(clone, "git", "log", "-1", "--format=%h %s", commit).stdout.strip()
            print(f"{verdict:7} {time.monotonic() - began:4.0f} s  {subject[:80]}", flush=True)
            if verdict != "SHIP":
                print(f"    {result.get('reasoning') or result['blocked']}")
            for finding in result.get("findings", []):
                print(f"    {finding['kind']}: {finding['detail']}")
    print(f"{verdicts.total() - verdicts['SHIP']} of {verdicts.total()} commits held up")


if __name__ == "__main__":
    main()
