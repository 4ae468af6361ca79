"""The names that a change removed from the source, and whether their code is really gone."""

import posixpath
import re
from functools import cached_property

from loopjudge.change.code import CodeChange
from loopjudge.change.tests import Located
from loopjudge.languages.models import Source
from loopjudge.project.classify.generated import is_source
from loopjudge.text import printable

# An option, a route or a variable of the environment, which tests name as they would a function.
_PUBLIC_NAME = re.compile(r"(?:--?|/)[A-Za-z][\w/-]*|[A-Z]+_[A-Z\d_]+")
# A mock's target, or a command.
_NAME_IN_TEXT = re.compile(r"[\w.-]+")
_OPTION = re.compile(r"--([a-z][a-z\d-]+)(?:=|$)")
_PART = re.compile(r"[A-Za-z][a-z]{2,}")


class RemovedNames:
    def __init__(self, code: CodeChange) -> None:
        self._code = code
        then, now = code.words(_defined)
        self.added = now - then
        self._removed = {name for name in then - now if len(name) > 2}
        self._functions = {
            function.name: source.language
            for source in code.old.values()
            for function in source.functions
        }
        self._commands = self._removed_commands()

    def used_by(self, old: Located) -> str | None:
        """One that the test uses; a function's, if there is a choice."""
        texts = filter(_NAME_IN_TEXT.fullmatch, old.test.literals)
        used = old.test.names | old.test.literals
        used |= {text.rpartition(".")[2].replace("-", "_") for text in texts}
        if old.path not in self._code.new:
            # Its whole file went with the feature.
            source = self._code.old[old.path]
            used |= source.names | {stem_of(text) for text in source.literals if "/" in text}
        names = (self._removed & used) | (self._commands & old.test.literals)
        names |= set(filter(self._is_a_removed_option, old.test.literals))
        return min(names, key=lambda name: (name not in self._functions, name), default=None)

    @cached_property
    def functions(self) -> set[str]:
        """Those that are gone, and not merely renamed."""
        kept = {changed.was.name for changed in self._code.functions if changed.was}
        return (self._removed & self._functions.keys()) - kept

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

    def _removed_commands(self) -> set[str]:
        """Texts that went with a function named after them, as `next` with `nextCommand`."""
        then, now = self._code.words(lambda source: source.literals)
        named = {word.lower() for name in self.functions for word in _PART.findall(name)}
        return named & then - now

    def _is_a_removed_option(self, text: str) -> bool:
        """A parser may take `--dry-run` from a field or parameter such as `DryRun`."""
        if not (option := _OPTION.match(text)):
            return False
        code, spelling = self._code, option[1].replace("-", "[-_]?")
        if not any(re.fullmatch(spelling, name, re.IGNORECASE) for name in self._removed):
            return False
        word = re.compile(rb"(?i)\b%s\b" % spelling.encode())
        source = (path for path in code.changes.today if is_source(path) and not code.is_test(path))
        return not any(
            word.search(code.unparsed(path).content)
            for path in source
            if not code.is_set_aside(path)
        )

    def _use_of(self, name: str) -> re.Pattern[bytes]:
        """After a dot, a plain word such as `get` is more likely a method of something else."""
        holders = {"self", "this"} | {
            holder
            for source in self._code.old.values()
            for function in source.functions
            if function.name == name
            for holder in (function.owner or "self", stem_of(source.path))
        }
        before = "|".join(map(re.escape, holders))
        is_plain = name[1:].isalpha() and name[1:].islower()
        pattern = rf"(?:(?<![.\w])|(?i:{before})\.){re.escape(name)}\b" if is_plain else ""
        return re.compile(pattern.encode(errors="replace"))


def _defined(source: Source) -> set[str]:
    return {*source.defined, *filter(_PUBLIC_NAME.fullmatch, source.literals), stem_of(source.path)}


def stem_of(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]
