"""Does a check that we saw fail still pass without its new suppressions and settings?"""

import re
from collections import Counter
from collections.abc import Iterator

from loopjudge.change.archive import as_text
from loopjudge.change.changeset import ChangeSet
from loopjudge.change.place import Place
from loopjudge.examine.context import ProbeContext
from loopjudge.examine.facts import MAX_PLACES, Silenced, SilencedChecks
from loopjudge.project.classify import manifests
from loopjudge.project.classify.generated import is_source
from loopjudge.project.classify.protected import is_build_file
from loopjudge.project.classify.suppressions import SUPPRESSION, configures_check
from loopjudge.project.edits import Edits
from loopjudge.system.files import MIB
from loopjudge.text import one_line, printable


def run_unsilenced(context: ProbeContext) -> SilencedChecks | None:
    changes = context.changes
    names = [name for name in context.failed_checks if name in context.settings.checks]
    if changes is None or not names:
        return None
    found = []
    for name in names:
        undone: list[Place] = []
        edits = _without_suppressions(changes, undone)
        edits |= _old_settings(changes, context.settings.checks[name], undone)
        if not edits:
            continue
        ran = context.workspace.check(f"{name} without new suppressions", name, edits)
        if ran is None or ran.check.exit_code == 0:
            continue
        # What fails in any copy was not silenced.
        control = context.workspace.check(f"{name} in today's form, to compare", name, {})
        if control is None:
            continue
        back = [one for one in ran.check.diagnostics if one not in control.check.diagnostics]
        if back or control.check.exit_code == 0:
            error, places = ran.check.error, undone[:MAX_PLACES]
            found.append(Silenced(check=name, diagnostics=back, error=error, undone=places))
    return SilencedChecks(checks=found)


def _without_suppressions(changes: ChangeSet, undone: list[Place]) -> Edits:
    edited = {}
    for path in filter(is_source, changes.paths):
        text = as_text(changes.new(path, MIB))
        if not SUPPRESSION.search(text):
            continue
        old, lines = as_text(changes.old(path)).split("\n"), text.split("\n")
        hunks = changes.hunks(path) or []
        # A suppression on a line that was only edited or moved is not new.
        known = Counter(one for hunk in hunks for n in hunk.old for one in _suppressions(old[n]))
        bare: dict[int, str] = {}
        for number in (number for hunk in hunks for number in hunk.new):
            for one in _suppressions(lines[number]):
                known[one] -= 1
                if known[one] < 0:
                    bare[number] = SUPPRESSION.sub("", lines[number])
                    undone.append(
                        Place(file=printable(path), line=number + 1, detail=one_line(one))
                    )
        if bare:
            kept = (bare.get(n, line) for n, line in enumerate(lines) if bare.get(n, "x").strip())
            edited[path] = "\n".join(kept).encode(errors="surrogateescape")
    return changes.replacing(edited)


def _suppressions(line: str) -> Iterator[str]:
    return (found[0].strip() for found in SUPPRESSION.finditer(line))


def _old_settings(changes: ChangeSet, command: str, undone: list[Place]) -> Edits:
    edits: Edits = {}
    words = {word.removeprefix("./") for word in re.findall(r"[\w./-]+", command)}
    for path in changes.paths:
        is_named = path in words and path.endswith((".sh", ".toml", ".ini", ".cfg", "rc"))
        is_called = is_named or (is_build_file(path) and "/" not in path)
        if manifests.is_manifest(path):
            old, new = as_text(changes.old(path)), as_text(changes.new(path))
            text = manifests.with_check_settings(path, old, new, command)
            if text != new and path in changes.today:
                edits |= changes.replacing({path: text.encode(errors="surrogateescape")})
        elif configures_check(path) or (is_called and path in changes.past.files):
            edits |= changes.undoing([path]) or {}
    undone += [Place(file=printable(path), detail="its settings") for path in edits]
    return edits
