"""The names that a change removed from the source, and whether their code is really gone."""

import posixpath
import re
from collections.abc import Mapping
from functools import cached_property

from loopjudge.change.code import CodeChange
from loopjudge.change.tests import Located
from loopjudge.languages.models import Source
from loopjudge.text import printable

# An option, a route or a variable of the environment, which tests name as they would a function.
_PUBLIC_NAME = re.compile(r"(?:--?|/)[A-Za-z][\w/-]*|[A-Z]+_[A-Z\d_]+")
# A mock's target, or a command.
_NAME_IN_TEXT = re.compile(r"[\w.-]+")
_WORDS = re.compile(r"[^\W\d]{4}|\S \S")
_IS_DISTINCT = re.compile(r"\S \S|[^\W_]_[^\W_]")
_ASKS = re.compile(r"(?:^| )(?:(?:el|els)?if|unless|while|switch|match|case|[!=]==?|\?) ")
_REFUSES = re.compile(
    r"(?i)raise|throw|panic|err|abort|exit|assert|reject|\b40\d\b"
    r"|^(?:return|continue|break)(?: (?:false|none|nil|null))?$"
)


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

    def explaining(self, old: Located, new: Located | None, error: str | None) -> str | None:
        """What has gone from the source, and so explains that a test is gone or was edited."""
        removed = self.used_by(old)
        if not removed:
            went = self._moved_away(old, error or "") if new else self._called_for(old)
            return went or self._text_sought_by(old, new)
        # If it failed for another reason than a module's name, the module has only moved.
        is_module = removed in map(_stem, self._code.old)
        return None if is_module and new and error is not None and removed not in error else removed

    def _moved_away(self, old: Located, error: str) -> str | None:
        """A function that the test fails on, since it is no longer in its file."""
        code = self._code
        moved = {
            name
            for path, source in code.old.items()
            if path in code.new
            for name in {one.name for one in source.functions} - code.new[path].defined
        }
        used = old.test.names | old.test.literals
        return min(moved & used & set(re.findall(r"\w+", error)), default=None)

    def _called_for(self, old: Located) -> str | None:
        """A removed function, whose call is all that the test's subject has lost or gained."""
        for changed in self._code.functions:
            was, now = changed.was, {one.shape for one in changed.function.statements}
            if was and not changed.statements and {was.name, was.owner} & old.test.names:
                lost = [one.shape.split() for one in was.statements if one.shape not in now]
                called = [self._gone_functions.intersection(words) for words in lost]
                if called and all(called):
                    return min(called[0])
        return None

    def _text_sought_by(self, old: Located, new: Located | None) -> str | None:
        """Words that only the old form has, and that went with a function or with whole lines."""
        code = self._code
        texts = old.test.literals - (new.test.literals if new else frozenset())
        for text in sorted(filter(_WORDS.search, texts)):
            words = text.encode(errors="replace")
            was_there = (not new and text in self._deleted_texts) or (
                _IS_DISTINCT.search(text) and words in self._shrunk
            )
            if was_there and not any(
                re.search(rb"(?<!\w)" + re.escape(words), source.content)
                for path, source in code.new.items()
                if not code.is_test(path)
            ):
                return f'"{text}"'
        return None

    @cached_property
    def _gone_functions(self) -> set[str]:
        kept = {changed.was.name for changed in self._code.functions if changed.was}
        return (self._removed & self._functions.keys()) - kept

    @cached_property
    def _shrunk(self) -> bytes:
        """The old content of the files that have lost a function."""
        return b"\n".join(
            source.content
            for source in self._code.old.values()
            if any(function.name in self._gone_functions for function in source.functions)
        )

    @cached_property
    def _deleted_texts(self) -> str:
        """What statements said that nothing has replaced, unless they refused something."""
        code, texts = self._code, []
        for path in code.old.keys() & code.new.keys() & set(code.changed_source):
            source = code.old[path]
            statements = [one for function in source.functions for one in function.statements]
            for hunk in (hunk for hunk in code.changes.hunks(path) or () if not hunk.new):
                shapes = [one.shape for one in statements if one.line - 1 in hunk.old]
                if not any(map(_REFUSES.search, shapes)):
                    said = "\n".join(shape for shape in shapes if not _ASKS.search(shape))
                    texts += [text for text in source.literals if text in said]
        return "\n".join(texts)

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
