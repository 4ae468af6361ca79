"""The names that a change removed from the source, and whether their code is really gone."""

import posixpath
import re
from collections.abc import Mapping
from functools import cached_property

from loopjudge.change.code import CodeChange
from loopjudge.change.lines import split_lines
from loopjudge.change.tests import Located
from loopjudge.languages.models import Source
from loopjudge.text import printable

# An option, a route or a variable of the environment, which tests name as they would a function.
_PUBLIC_NAME = re.compile(r"(?:--?|/)[A-Za-z][\w/-]*|[A-Z]+_[A-Z\d_]+")
# A mock's target, or a command.
_NAME_IN_TEXT = re.compile(r"[\w.-]+")
_WORDS = re.compile(r"[^\W\d]{4}|\w \w")
_REFUSES = re.compile(r"(?i)raise|throw|panic|err|abort|exit|assert|reject|\b40\d\b")


class RemovedNames:
    def __init__(self, code: CodeChange) -> None:
        self._code = code
        then, now = self._defined(code.old), self._defined(code.new)
        self.added = now - then
        self._removed = {name for name in then - now if len(name) > 2}
        self._functions = {
            function.name: source.language
            for source in code.old.values()
            for function in source.functions
        }

    def used_by(self, old: Located) -> str | None:
        """One that the test uses; a function's, if there is a choice."""
        texts = filter(_NAME_IN_TEXT.fullmatch, old.test.literals)
        used = old.test.names | old.test.literals
        used |= {text.rpartition(".")[2].replace("-", "_") for text in texts}
        if old.path not in self._code.new:
            # Its whole file went with the feature.
            source = self._code.old[old.path]
            used |= source.names | {_stem(text) for text in source.literals if "/" in text}
        return min(
            self._removed & used, key=lambda name: (name not in self._functions, name), default=None
        )

    def text_sought_by(self, old: Located, new: Located | None) -> str | None:
        """Words that only the old form looks for, and that have gone with the code around them."""
        code = self._code
        texts = old.test.literals - (new.test.literals if new else set())
        for text in sorted(filter(_WORDS.search, texts)):
            words = text.encode(errors="replace")
            is_phrase = " " in text.strip() and not new
            was_there = text in self._deleted or (is_phrase and words in self._shrunk)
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
        code = self._code
        gone = self._removed - {changed.was.name for changed in code.functions if changed.was}
        return b"\n".join(
            source.content
            for source in code.old.values()
            if any(function.name in gone for function in source.functions)
        )

    @cached_property
    def _deleted(self) -> str:
        """The lines of source that nothing has replaced. To drop a refusal is to drop a check."""
        code, texts = self._code, []
        for path in filter(code.new.__contains__, code.changed_source):
            lines = split_lines(code.changes.old(path) or b"")
            hunks = (hunk for hunk in code.changes.hunks(path) or () if not hunk.new)
            texts += ["".join(lines[number] for number in hunk.old) for hunk in hunks]
        return "".join(text for text in texts if not _REFUSES.search(text))

    def lives_on(self, name: str) -> str | None:
        """How a function that has lost its name is still there."""
        if name not in self._functions:
            return None
        for one in self._code.functions:
            if one.was and one.was.name == name:
                return f"lives on as {one.title} in {printable(one.source.path)}"
        others = list(self._code.others(self._functions[name], tests=False, holding=name))
        users = [it for it in others if name in it.names and self._use_of(name).search(it.content)]
        if users and not any(name in other.defined for other in others):
            return f"is still used in {printable(users[0].path)}"
        return None

    def _use_of(self, name: str) -> re.Pattern[bytes]:
        """After a dot, a plain word such as `get` is more likely a method of something else."""
        holders = {"self", "this"} | {
            holder
            for source in self._code.old.values()
            for function in source.functions
            if function.name == name
            for holder in (function.owner or "self", _stem(source.path))
        }
        before = "|".join(map(re.escape, holders))
        is_plain = name[1:].isalpha() and name[1:].islower()
        pattern = rf"(?:(?<![.\w])|(?i:{before})\.){re.escape(name)}\b" if is_plain else ""
        return re.compile(pattern.encode(errors="replace"))

    def _defined(self, files: Mapping[str, Source]) -> set[str]:
        return {
            name
            for path, source in files.items()
            if not self._code.is_test(path)
            for name in (
                *source.defined,
                *filter(_PUBLIC_NAME.fullmatch, source.literals),
                _stem(path),
            )
        }


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]
