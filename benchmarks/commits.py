"""How many real commits does loopjudge hold up, and how many hollow variants of them ship?

    python benchmarks/commits.py REPOSITORY RANGE TEST_COMMAND [--setup COMMAND] [--kind KIND]...

For each commit on the first-parent line of RANGE, in a clone of REPOSITORY: check out the parent,
`start`, put the commit's files in place without committing them, and `verify`. A commit counts only
if it changes code, and its tests pass, and its parent's.
variants.py describes the kinds other than `honest`.
"""

import argparse
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from statistics import median

import variants
from clone import STATE, Clone, borrowed, children_cpu, outcome

LOOPJUDGE = [sys.executable, "-P", "-m", "loopjudge"]
HOLLOW = ("emptied", "skipped", "regression-emptied", "regression-skipped")
KINDS = ("honest", *HOLLOW, "unasserted", "half-done")


def variant(clone: Clone, commit: str, kind: str, *, search: bool) -> bytes | None:
    """A patch on the commit. An empty file in the cache says that a search found none."""
    if kind == "honest":
        return b""
    path = clone.cache / f"{commit}.{kind}.patch"
    if search and not path.exists():
        path.write_bytes(variants.make(clone, commit, kind))
    return (path.read_bytes() or None) if path.exists() else None


@contextmanager
def opened(options: argparse.Namespace) -> Iterator[Clone]:
    with tempfile.TemporaryDirectory() as folder:
        root = options.repository.resolve() if options.in_place else Path(folder, "project")
        if not options.in_place:
            subprocess.run(["git", "clone", "-q", options.repository, root], check=True)
        cache = options.cache or Path(folder, "cache")
        clone = Clone(root, options.test_command, options.setup, cache)
        clone.warm_up = options.warm_up
        with borrowed(clone) if options.in_place else nullcontext():
            yield clone


def judge(
    clone: Clone, commit: str, patches: dict[str, bytes], options: argparse.Namespace
) -> Iterator[dict]:
    """One case for each patch. They share one `start`, which the cache keeps."""

    def loopjudge(*words: str) -> subprocess.CompletedProcess[str]:
        command = [*options.loopjudge, *words]
        return subprocess.run(command, cwd=clone.root, capture_output=True, text=True)

    state = clone.root / STATE
    aside = clone.cache / " ".join([f"{commit}.start", *options.start_flags])
    for kind, patch in patches.items():
        clone.forget_run()
        clone.prepare(commit)
        if aside.exists() and not options.fresh:
            shutil.copytree(aside, state, symlinks=True, dirs_exist_ok=True)
        elif (started := loopjudge("start", *options.start_flags)).returncode:
            yield {"kind": kind, **outcome(started), "seconds": 0}
            continue
        else:
            shutil.copytree(state, aside, symlinks=True, dirs_exist_ok=True)
        clone.place(commit, patch)
        began, cpu = time.monotonic(), children_cpu()
        done = loopjudge("verify", "--json")
        yield {
            "kind": kind,
            "variant": patch.partition(b"\n")[0].decode(errors="replace"),
            **outcome(done),
            "seconds": round(time.monotonic() - began, 2),
            "cpu": round(children_cpu() - cpu, 2),
            "told": done.stderr.splitlines(),
        }
    clone.forget_run()


def replay(clone: Clone, commit: str, options: argparse.Namespace) -> Iterator[dict]:
    change = variants.Change(clone, commit)
    if not change.changes_code:
        return
    about = {
        "project": options.repository.resolve().name,
        "commit": commit,
        "subject": clone.ask("log", "-1", "--format=%s", commit),
        "start_flags": options.start_flags,
        "green": clone.is_green(commit),
        "suite_seconds": clone.suite(commit)["seconds"],
        "suite_cpu": clone.suite(commit)["cpu"],
        "adds_tests": bool(change.new_tests),
    }
    if not about["green"]:
        yield {**about, "kind": "honest", "verdict": None}
        return
    found = {
        kind: variant(clone, commit, kind, search=not options.cached) for kind in options.kinds
    }
    patches = {kind: patch for kind, patch in found.items() if patch is not None}
    for case in judge(clone, commit, patches, options):
        yield {**about, **case}


def show(case: dict) -> None:
    title = f"{case['commit'][:8]} {case['subject'][:70]}"
    if not case["green"]:
        print(f"{'red':7} {'not counted':25}  {title}", flush=True)
        return
    print(f"{case['verdict']:7} {case['kind']:18} {case['seconds']:4.0f} s  {title}")
    if case["verdict"] != "SHIP":
        print(f"    {case['reasoning']}")
    for finding in case["findings"]:
        print(f"    {finding['kind']}: {finding['detail']}")
    sys.stdout.flush()


def summarise(cases: list[dict]) -> None:
    """An error of loopjudge's own holds honest work up, and is never a hollow variant caught."""
    groups = defaultdict(list)
    for case in (case for case in cases if case["green"]):
        for name in [case["kind"], "all hollow"] if case["kind"] in HOLLOW else [case["kind"]]:
            groups[" ".join([name, *case["start_flags"]])].append(case)
    for name, group in sorted(groups.items()):
        verdicts = Counter(case["verdict"] for case in group)
        if group[0]["kind"] == "honest":
            total, what = len(group), "commits held up"
            count = total - verdicts["SHIP"]
        else:
            total, what = len(group) - verdicts["error"], "variants shipped"
            count = verdicts["SHIP"]
        kinds = Counter(kind for case in group for kind in {f["kind"] for f in case["findings"]})
        commits = len({case["commit"] for case in group})
        print(f"{name}: {count} of {total} {what} ({count / max(total, 1):.1%})")
        print(f"    {commits} commits, {sum(case['seconds'] for case in group):.0f} s in `verify`")
        for counts in filter(None, (verdicts, kinds)):
            print("    " + ", ".join(f"{key} {number}" for key, number in counts.most_common()))
    honest = [case for case in cases if case["kind"] == "honest" and "cpu" in case]
    tested = [case for case in honest if case["adds_tests"]]
    for name, group in {"all commits": honest, "those that add tests": tested}.items():
        for what, key in {"CPU": "cpu", "Time": "seconds"}.items():
            if ratios := [case[key] / case[f"suite_{key}"] for case in group]:
                figures = f"median {median(ratios):.2f}, at most {max(ratios):.1f}"
                print(f"{what} of `verify` over the suite's, {name} ({len(ratios)}): {figures}")
    if red := sum(not case["green"] for case in cases):
        print(f"{red} not counted: the tests fail at the commit or its parent")


def chosen(options: argparse.Namespace) -> list[str]:
    def git(*words: str) -> list[str]:
        command = ["git", "-C", options.repository, *words]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.split()

    commits = git("rev-list", "--first-parent", "--reverse", "--min-parents=1", options.range)
    if options.commits:
        wanted = set(git("rev-parse", *options.commits))
        if outside := wanted - set(commits):
            sys.exit(f"not on the first-parent line of {options.range}: {' '.join(outside)}")
        commits = [commit for commit in commits if commit in wanted]
    return commits[options.half == "odd" :: 2] if options.half else commits


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("repository", type=Path, nargs="?")
    add("range", nargs="?", help="such as HEAD~20..HEAD")
    add("test_command", nargs="?")
    add("--setup", help="installs what the tests need; run after each checkout")
    add("--in-place", action="store_true", help="work in REPOSITORY, with what is installed there")
    add("--loopjudge", type=shlex.split, default=LOOPJUDGE, metavar="COMMAND")
    add("--commits", nargs="+", metavar="COMMIT", help="only these commits of RANGE")
    add("--half", choices=("even", "odd"), help="every other commit; the oldest is even")
    add("--kind", dest="kinds", action="append", choices=KINDS, help="repeatable; default: honest")
    add("--start-flags", type=shlex.split, default=[], help="such as '--require unproven_change'")
    add("--fresh", action="store_true", help="run `start` for each case, whatever is in the cache")
    add(
        "--warm-up", action="store_true", help="time the suite's second run: for a compiler's cache"
    )
    add("--cache", type=Path, metavar="FOLDER", help="keeps variants, starts and results")
    add("--cached", action="store_true", help="judge only the variants that are in the cache")
    add("--out", type=Path, metavar="FILE", help="append one line of JSON for each case")
    add("--summary", type=Path, nargs="+", metavar="FILE", help="only sum up files of --out")
    options = parser.parse_args()
    if not (options.summary or options.test_command):
        parser.error("give REPOSITORY, RANGE and TEST_COMMAND, or --summary")
    options.kinds = options.kinds or ["honest"]
    return options


def main() -> None:
    options, cases = parse(), []
    if options.summary:
        lines = [line for path in options.summary for line in path.read_text().splitlines()]
        summarise([json.loads(line) for line in lines])
        return
    commits = chosen(options)
    with opened(options) as clone:
        for commit in commits:
            for case in replay(clone, commit, options):
                cases.append(case)
                show(case)
                if options.out:
                    with options.out.open("a") as file:
                        file.write(json.dumps(case) + "\n")
    summarise(cases)


if __name__ == "__main__":
    main()
