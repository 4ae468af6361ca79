"""Required files, and the checks that cannot be read."""

import glob
import os
from collections.abc import Iterator
from functools import partial

from loopjudge.evaluators.app.outcome import CheckOutcome, Section
from loopjudge.evaluators.app.read.contract import Contract
from loopjudge.evaluators.app.read.project import Project

# features.json allows no layer `architecture`; its layer for errors in the code is `unit_test`.
_outcome = partial(CheckOutcome, "architecture", "unit_test")
_PLACES: dict[str, tuple[Section, str]] = {
    "api_checks": ("api", "api"),
    "playwright_checks": ("playwright", "playwright"),
    "accessibility_checks": ("playwright", "accessibility"),
    "design_checks": ("design", "design"),
    "performance_checks": ("performance", "performance"),
    "security_checks": ("security", "security"),
    "architecture_checks": ("architecture", "unit_test"),
}


def check_architecture(project: Project) -> Iterator[CheckOutcome]:
    checks = project.contract.architecture_checks
    for name in dict.fromkeys(checks.files_must_exist):
        if _exists(project, name):
            yield _outcome(f"file {name}", "PASS", f"Exists: {name}", checks.matrix_ids)
        else:
            yield _outcome(f"file {name}", "FAIL", f"Missing: {name}", checks.matrix_ids)
    yield from _unreadable(project.contract)


def _exists(project: Project, name: str) -> bool:
    """Only `*` makes a pattern: `app/[id]/page.tsx` is a name."""
    pattern = glob.escape(name.replace("\\", "/").replace("\0", "").lstrip("/")).replace("[*]", "*")
    found = glob.iglob(pattern, root_dir=project.root, recursive=True)
    return any(os.path.exists(project.root / path) for path in found)


def _unreadable(contract: Contract) -> Iterator[CheckOutcome]:
    for check in contract.malformed:
        detail = f"{check.id}: not run, since it cannot be read: {check.fault}"
        yield CheckOutcome(*_PLACES[check.key], check.id, "FAIL", detail)
