"""Telling a test that was written during the run from one that used to pass."""

import re
from pathlib import Path

from loopjudge.evidence import store, tree
from loopjudge.evidence.models import Baseline, Observation

_MAX_BYTES = 32 * 1024 * 1024


def find_new_tests(root: Path, baseline: Baseline, seen: Observation) -> list[str]:
    """The failed tests whose name a changed file holds today and none of them held before."""
    before = set(baseline.seen.tests.failed_tests) if baseline.seen.tests else set()
    failed = [
        test for test in (seen.tests.failed_tests if seen.tests else []) if test not in before
    ]
    if not failed:
        return []
    today = tree.list_files(root, seen.generated)
    then = now = ""
    with store.open_past(root, baseline, today, seen.generated) as past:
        for path in tree.differing(past.files, today) if past else []:
            old = past.read(path) if past else None
            is_unknown = old is None and past and path in past.files
            if not is_unknown and len(then) + len(now) < _MAX_BYTES:
                then += store.as_text(old)
                now += store.as_text(store.read_now(root, path))
    return [test for test in failed[:200] if _is_named(test, now) and not _is_named(test, then)]


def _is_named(test: str, text: str) -> bool:
    title = re.split(r" [>›] |::", test.partition("[")[0])[-1].strip()
    names = re.findall(r"\b[Tt]est\w\w+", title)[-1:] or [title]
    return re.search(rf"(?<!\w){re.escape(names[0])}(?!\w)", text) is not None
