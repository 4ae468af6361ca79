"""The text of changes.diff."""

from collections.abc import Iterator

from loopjudge.change.changeset import ChangeSet
from loopjudge.change.lines import Hunk, split_lines
from loopjudge.project.tree.excluded import NotCode
from loopjudge.system.files import MIB
from loopjudge.text import counted, one_line

_PATCH_CHARACTERS = MIB
_PATCH_FILES = 500
_CONTEXT_LINES = 3


def render_patch(changes: ChangeSet | None, generated: list[str]) -> str:
    """A patch; where that would be too long, only the totals of `git diff --stat`."""
    if changes is None:
        return "There is no baseline to compare with.\n"
    paths = sorted(set(changes.paths) - NotCode(generated).among(changes.paths))
    total = f" {counted(len(paths), 'file')} changed"
    if len(paths) > _PATCH_FILES:
        return total + "\n"
    text, added, removed = "", 0, 0
    for path in paths:
        hunks = changes.hunks(path)
        added += sum(len(hunk.new) for hunk in hunks or ())
        removed += sum(len(hunk.old) for hunk in hunks or ())
        if len(text) <= _PATCH_CHARACTERS:
            text += "".join(_render_file(changes, path, hunks))
    if len(text) > _PATCH_CHARACTERS:
        return f"{total}, {added} insertions(+), {removed} deletions(-)\n"
    return text


def _render_file(changes: ChangeSet, path: str, hunks: list[Hunk] | None) -> Iterator[str]:
    name, old, new = one_line(path, 4096), changes.past.files.get(path), changes.today.get(path)
    left, right = f"a/{name}" if old else "/dev/null", f"b/{name}" if new else "/dev/null"
    yield f"diff --git a/{name} b/{name}\n"
    if not (old and new):
        yield f"{'new' if new else 'deleted'} file mode {(new or old or '')[:6]}\n"
    elif old[:6] != new[:6]:
        yield f"old mode {old[:6]}\nnew mode {new[:6]}\n"
    if hunks is None:
        versions = changes.old(path), changes.new(path)
        is_binary = any(b"\0" in (content or b"") for content in versions)
        yield f"{'Binary files' if is_binary else 'Files'} {left} and {right} differ\n"
    elif hunks:
        yield f"--- {left}\n+++ {right}\n"
        before, after = split_lines(changes.old(path) or b""), split_lines(changes.new(path) or b"")
        near = [hunks[0]]
        for hunk in hunks[1:]:
            if hunk.old.start - near[-1].old.stop > 2 * _CONTEXT_LINES:
                yield from _render_hunks(near, before, after)
                near = []
            near.append(hunk)
        yield from _render_hunks(near, before, after)


def _render_hunks(hunks: list[Hunk], old: list[str], new: list[str]) -> Iterator[str]:
    place = first = max(0, hunks[0].old.start - _CONTEXT_LINES)
    end = min(len(old), hunks[-1].old.stop + _CONTEXT_LINES)
    new_first = first + hunks[0].new.start - hunks[0].old.start
    new_end = end + hunks[-1].new.stop - hunks[-1].old.stop
    spans = [f"{a + (b > a)},{b - a}" for a, b in ((first, end), (new_first, new_end))]
    yield f"@@ -{spans[0]} +{spans[1]} @@\n"
    for hunk in [*hunks, Hunk(range(end, end), range(0))]:
        lines = [" " + line for line in old[place : hunk.old.start]]
        lines += ["-" + old[n] for n in hunk.old] + ["+" + new[n] for n in hunk.new]
        for line in lines:
            yield line if line.endswith("\n") else line + "\n\\ No newline at end of file\n"
        place = hunk.old.stop
