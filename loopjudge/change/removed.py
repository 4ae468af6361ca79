"""The names that a change removed from the source, and whether their code is really gone."""

import re
from functools import cached_property

from loopjudge.change.code import CodeChange
from loopjudge.change.tests import Located
from loopjudge.change.uses import stem_of, use_pattern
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

    def are_named_in(self, text: str) -> bool:
        """In any case, since `"fast"` may stand for `FAST`."""
        words = set(re.findall(r"\w+", text.lower()))
        return any(name.lower() in words for name in self._removed)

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
        homes = [
            (source.path, function.owner)
            for source in self._code.old.values()
            for function in source.functions
            if function.name == name
        ]
        use = use_pattern(name, homes)
        users = [other for other in others if name in other.names and use.search(other.content)]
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
        spelling = option[1].replace("-", "[-_]?")
        if not any(re.fullmatch(spelling, name, re.IGNORECASE) for name in self._removed):
            return False
        return not re.search(rb"(?i)\b%s\b" % spelling.encode(), self._all_source)

    @cached_property
    def _all_source(self) -> bytes:
        code = self._code
        paths = (path for path in code.changes.today if is_source(path) and not code.is_test(path))
        return b"\n".join(
            code.unparsed(path).content for path in paths if not code.is_set_aside(path)
        )


def _defined(source: Source) -> set[str]:
    return {*source.defined, *filter(_PUBLIC_NAME.fullmatch, source.literals), stem_of(source.path)}
