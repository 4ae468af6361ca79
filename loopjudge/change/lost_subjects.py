"""What a change took out of the source, that explains why an old test is gone or was edited."""

import re
from functools import cached_property

from loopjudge.change.code import CodeChange
from loopjudge.change.kept_checks import has_only_lost_parts
from loopjudge.change.lines import split_lines
from loopjudge.change.removed import RemovedNames
from loopjudge.change.tests import Located
from loopjudge.change.uses import stem_of

_WORDS = re.compile(r"[^\W\d]{4}|\S \S")
_IS_DISTINCT = re.compile(r"\S \S|[^\W_]_[^\W_]")
_NOT_FOUND = re.compile(
    r"(?i)no attribute|cannot import|not defined|undefined|not a function"
    r"|does not (?:exist|provide)"
)
_CONSTRUCTORS = frozenset({"__init__", "constructor", "initialize"})
_ASKS = re.compile(r"(?:^| )(?:(?:el|els)?if|unless|while|switch|match|case|[!=]==?|\?) ")
_REFUSES = re.compile(
    r"(?i)raise|throw|panic|err|abort|exit|assert|reject|\b40\d\b"
    r"|^(?:return|continue|break)(?: (?:false|none|nil|null))?$"
)


class LostSubjects:
    def __init__(self, code: CodeChange, removed: RemovedNames) -> None:
        self._code, self._removed = code, removed

    def of(self, old: Located, new: Located | None, error: str | None) -> str | None:
        """A name, or a quoted text. `error` is that of the test's original form.

        What lets a test go also lets it lose a part, but not loosen one.
        """
        removed = self._removed.used_by(old)
        if not removed:
            moved = self._moved_away(old, error or "") if new else None
            is_lost = not new or has_only_lost_parts(self._code, old, new)
            went = moved or (self._called_for(old) if is_lost else None)
            return went or self._text_sought_by(old, new, is_lost=is_lost)
        # If it failed for another reason than a module's name, the module has only moved.
        is_module = removed in map(stem_of, self._code.old)
        return None if is_module and new and error is not None and removed not in error else removed

    def _moved_away(self, old: Located, error: str) -> str | None:
        """A function that the test does not find, since it is no longer in its file."""
        code = self._code
        moved = {
            name
            for path, source in code.old.items()
            if path in code.new and _NOT_FOUND.search(error)
            for name in {one.name for one in source.functions} - code.new[path].names
        }
        used = old.test.names | old.test.literals
        return min(moved & used & set(re.findall(r"\w+", error)), default=None)

    def _called_for(self, old: Located) -> str | None:
        """A removed function, whose call is all that the test's subjects have lost or gained."""
        near = [
            (changed.was, changed)
            for changed in self._code.functions
            if changed.was and {changed.was.name, changed.was.owner} & old.test.names
        ]
        if any(changed.statements for _, changed in near):
            return None
        for was, changed in near:
            now = {one.shape for one in changed.function.statements}
            lost = [one.shape.split() for one in was.statements if one.shape not in now]
            called = [self._removed.functions.intersection(words) for words in lost]
            if called and all(called) and was.name in old.test.names | _CONSTRUCTORS:
                return min(called[0])
        return None

    def _text_sought_by(self, old: Located, new: Located | None, *, is_lost: bool) -> str | None:
        """Words that only the old form has, and that went with a function or with whole lines."""
        code = self._code
        texts = old.test.literals - (new.test.literals if new else frozenset())
        for text in sorted(filter(_WORDS.search, texts)):
            words = text.encode(errors="replace")
            is_said = any(text in said for _, all_said in self._deletions for said in all_said)
            is_deleted = new and any(text in lines for lines, _ in self._deletions)
            is_distinct = (
                _IS_DISTINCT.search(text) if is_deleted else is_lost and " " in text.strip()
            )
            was_there = (is_lost and is_said) or (is_distinct and words in self._shrunk)
            if was_there and not any(
                re.search(rb"(?<!\w)" + re.escape(words), source.content)
                for path, source in code.new.items()
                if not code.is_test(path)
            ):
                return f'"{text}"'
        return None

    @cached_property
    def _shrunk(self) -> bytes:
        """The old content of the files that have lost a function."""
        return b"\n".join(
            source.content
            for source in self._code.old.values()
            if any(function.name in self._removed.functions for function in source.functions)
        )

    @cached_property
    def _deletions(self) -> list[tuple[str, list[str]]]:
        """Lines that nothing has replaced, with what they said unless they refused something."""
        code, deletions = self._code, []
        for path in code.old.keys() & code.new.keys() & set(code.changed_source):
            source, lines = code.old[path], split_lines(code.old[path].content)
            statements = [one for function in source.functions for one in function.statements]
            for hunk in (hunk for hunk in code.changes.hunks(path) or () if not hunk.new):
                shapes = [one.shape for one in statements if one.line - 1 in hunk.old]
                said = "\n".join(shape for shape in shapes if not _ASKS.search(shape))
                refuses = any(map(_REFUSES.search, shapes))
                texts = [] if refuses else [text for text in source.literals if text in said]
                deletions.append(("".join(lines[hunk.old.start : hunk.old.stop]), texts))
        return deletions
