"""Does a check that we saw fail still pass without its new suppressions and settings?"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from loopjudge.change.archive import as_text
from loopjudge.change.changeset import ChangeSet
from loopjudge.examine.context import Context
from loopjudge.findings.finding import Found, Place, found
from loopjudge.project.classify import manifests
from loopjudge.project.classify.generated import is_source
from loopjudge.project.classify.protected import is_build_file
from loopjudge.project.classify.suppressions import SUPPRESSION, configures_check
from loopjudge.project.edits import Edits
from loopjudge.system.files import MIB
from loopjudge.text import listed, one_line, printable


def find_silenced_checks(context: Context) -> Iterator[Found]:
    commands = context.change.settings.checks
    for name, diagnostics in context.change.earlier.failed_checks.items():
        if name in commands:
            yield from _try(context, name, commands[name], diagnostics)


def may_silence(files: ChangeSet, commands: Iterable[str]) -> bool:
    """The change adds a suppression, or alters the settings of one of these checks."""
    has_settings = any(_old_settings(files, command, []) for command in commands)
    return has_settings or bool(_without_suppressions(files, []))


def _try(context: Context, name: str, command: str, seen: list[str]) -> Iterator[Found]:
    """`seen` are the diagnostics with which the check has failed."""
    undone: list[Place] = []
    edits = _without_suppressions(context.files, undone)
    edits |= _old_settings(context.files, command, undone)
    if not edits:
        return
    result = context.sandbox.check(f"{name} without the new suppressions", name, edits)
    if result.check and result.check.exit_code == 0:
        return
    # What fails in the sandbox anyway was not silenced.
    control = result if result.obstacle else context.sandbox.check(f"{name} as it is", name, {})
    if control.obstacle:
        subject = f"whether the check `{name}` was silenced"
        context.gaps.add(subject, control.obstacle, bars=True, place=undone[0])
        return
    assert result.check
    assert control.check

    new = [line for line in result.check.diagnostics if line not in control.check.diagnostics]
    back = [line for line in new if line in seen]
    # Where a check names no file, as with a coverage floor, its failure as a whole counts.
    fails_as_a_whole = not (seen or new) and control.check.exit_code == 0
    if back or fails_as_a_whole:
        failure = listed(back) or result.check.error or "it exits with an error"
        named = [place for place in undone if any(place.file in line for line in back)]
        text = (
            f"The check `{name}` passes only because of {listed(list(map(_render, undone)))}. "
            f"Without that it fails as before: {failure}. Undo it, and fix what the check reports."
        )
        yield found("check_silenced", text, (named or undone)[0], subjects=[name])


def _render(undone: Place) -> str:
    return f"`{undone.detail}` at {undone.where}" if undone.line else f"the change to {undone.file}"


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
