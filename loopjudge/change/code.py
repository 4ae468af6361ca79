"""The changed source and tests, parsed."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from loopjudge.change.changeset import ChangeSet
from loopjudge.change.expectations import find_expecting_otherwise
from loopjudge.change.functions import ChangedFunction, compare_functions, edited_among
from loopjudge.change.helpers import find_helpers
from loopjudge.change.tests import Located, Versions, compare_tests
from loopjudge.config.loop import Settings
from loopjudge.findings.finding import Place
from loopjudge.languages.models import Source, Statement
from loopjudge.languages.names import DECLARATION_SUFFIXES, language_of
from loopjudge.languages.source import parse_source
from loopjudge.project.classify.exempt import (
    is_exempt,
    is_generated,
    languages_run_by,
    needs_no_tests,
)
from loopjudge.project.classify.generated import folders_of, is_source
from loopjudge.project.classify.protected import holds_tests
from loopjudge.system import git
from loopjudge.system.budget import TimeBudget
from loopjudge.system.files import MIB
from loopjudge.text import one_line, printable

MAX_SOURCE_BYTES = MIB // 2
_MAX_FILES = 500
# These give notes at most, and an update of `vendor/` changes hundreds.
_MAX_SET_ASIDE = 10


class CodeChange:
    def __init__(
        self, changes: ChangeSet, settings: Settings, runner: str | None, budget: TimeBudget
    ) -> None:
        self.changes, self._settings, self._runner = changes, settings, runner
        self.old: dict[str, Source] = {}
        self.new: dict[str, Source] = {}
        self.unexamined: list[Place] = []
        self._unchanged: dict[str, Source] = {}
        paths = [path for path in changes.paths if is_source(path)]
        self._marked_generated = _marked_generated(changes, paths[:_MAX_FILES])
        # If there are too many, those that the suite should reach come first.
        most = min(_MAX_FILES, _MAX_SET_ASIDE + sum(not self.is_set_aside(path) for path in paths))
        for count, path in enumerate(sorted(paths, key=self.is_set_aside)):
            budget.keep_alive(lambda: f"reading {len(paths)} changed files")
            has_room = count < most and budget.left_seconds > 0
            cause = self._parse(path) if has_room else "there was no time for so many files"
            if cause and path in changes.today and (holds_tests(path) or not self.is_test(path)):
                is_exempt = self.is_exempt(path) or "generated" in cause
                self.unexamined.append(
                    Place(file=printable(path), detail=cause, is_exempt=is_exempt)
                )

    def compare_too(self, paths: Iterable[str]) -> None:
        """Unchanged files of tests. Through a fixture or a helper, those have been edited too."""
        for source in map(self.parsed, paths):
            tests = (Located(source.path, test) for test in source.tests)
            self.tests.extend(Versions(test, test) for test in tests)
            self.old[source.path] = self.new[source.path] = source

    def is_test(self, path: str) -> bool:
        return self.changes.protection.covers(path)

    def is_set_aside(self, path: str) -> bool:
        """By the settings. Nothing in such a file bars SHIP."""
        patterns = self._settings.evidence.exempt
        return not self.is_test(path) and is_exempt(path, patterns, self.changes.today)

    def is_exempt(self, path: str) -> bool:
        """The suite is not meant to reach the file, or runs only other languages."""
        language, languages_run = language_of(path), self._languages_run
        is_foreign = bool(language and languages_run is not None and language not in languages_run)
        return is_foreign or self.is_set_aside(path)

    def needs_no_tests(self, path: str) -> bool:
        patterns = self._settings.evidence.exempt
        old_folders = self._old_folders.get(language_of(path), set())
        return needs_no_tests(path, patterns, self.changes.today, old_folders)

    def place(self, path: str, line: int | None, name: str = "", detail: str = "") -> Place:
        return Place(
            file=printable(path),
            line=line,
            name=one_line(name, 120),
            detail=one_line(detail, 200),
            is_exempt=self.is_exempt(path),
        )

    def place_read(self, path: str, line: int, name: str, detail: str) -> Place:
        """For what reading shows. That needs no suite, so it counts in a language none runs."""
        place = self.place(path, line, name, detail)
        return place.model_copy(update={"is_exempt": self.is_set_aside(path)})

    def statement_place(self, source: Source, statement: Statement) -> Place:
        """With the function that holds it, and its text."""
        names = (one.name for one in source.functions if statement in one.statements)
        start = source.content.rfind(b"\n", 0, statement.start) + 1
        text = source.content[start : start + 1000].partition(b"\n")[0].decode(errors="replace")
        return self.place(source.path, statement.line, next(names, ""), text)

    @cached_property
    def functions(self) -> list[ChangedFunction]:
        return compare_functions(self.old.values(), self.new.values())

    @cached_property
    def edited_functions(self) -> dict[str, Source]:
        return edited_among(self.functions)

    @cached_property
    def tests(self) -> list[Versions]:
        return compare_tests(self.old.values(), self.new.values(), self.functions)

    @cached_property
    def new_tests(self) -> list[Located]:
        return [new for old, new in self.tests if new and not old]

    @cached_property
    def changed_tests(self) -> set[Located]:
        """Today's form of those that are new or edited."""
        by_a_constant = {
            Located(path, test)
            for path in self.old.keys() & self.new.keys()
            for test in find_expecting_otherwise(self.old[path], self.new[path])
        }
        return by_a_constant | {
            new
            for old, new in self.tests
            if new and not (old and old.test.tokens == new.test.tokens)
        }

    def speaks_for(self, test: Located | None, changed: ChangedFunction) -> bool:
        """An old test says nothing of an edit."""
        return changed.is_new or test in self.changed_tests

    @cached_property
    def differing_tests(self) -> list[Versions]:
        """Those that are new, gone, edited or skipped, or whose set-up uses other names."""

        def form(one: Located | None) -> object:
            return one and (one.test.tokens, one.test.names, one.test.is_skipped)

        return [versions for versions in self.tests if form(versions.old) != form(versions.new)]

    @cached_property
    def unnamed_functions(self) -> list[ChangedFunction]:
        """The new ones that no new or edited test names."""
        named = {name for located in self.changed_tests for name in located.test.names}
        return [each for each in self.functions if each.is_new and each.function.name not in named]

    @cached_property
    def helpers(self) -> set[tuple[str, Statement]]:
        """The entries of the new functions that count as part of an edit."""
        return {
            helper.entry for helper in find_helpers(self.functions, self.changed_tests, self.old)
        }

    @cached_property
    def changed_source(self) -> list[str]:
        """The files that differ in more than comments, layout, their name or their tests."""
        then, now = ({one.shape for one in files.values()} for files in (self.old, self.new))
        return [
            path
            for path, source in (self.old | self.new).items()
            if not self.is_test(path)
            and source.shape not in (then if path in self.new else now)
            and (source.names or path in self.old)
        ]

    @property
    def has_source_for_the_tests(self) -> bool:
        """Code that the suite should reach differs in more than comments and layout."""
        unread = [place for place in self.unexamined if not self.is_test(place.file)]
        has_unread = any(not place.is_exempt for place in unread)
        return has_unread or not all(map(self.is_exempt, self.changed_source))

    def words(self, of: Callable[[Source], Iterable[str]]) -> tuple[set[str], set[str]]:
        """Those of the changed files that are no tests: at baseline, and today."""
        then, now = (
            {word for path, one in files.items() if not self.is_test(path) for word in of(one)}
            for files in (self.old, self.new)
        )
        return then, now

    def parsed(self, path: str) -> Source:
        """Any of today's files in a language that we read, changed or not."""
        if path not in self.new and path not in self._unchanged:
            content = self.unparsed(path).content
            self._unchanged[path] = parse_source(path, content, is_test_file=self.is_test(path))
        return self.new.get(path) or self._unchanged[path]

    def unparsed(self, path: str) -> Source:
        """Only its content, which is empty if it is too large."""
        return Source(
            path, language_of(path) or "", self.changes.new(path, MAX_SOURCE_BYTES) or b""
        )

    def others(self, language: str, *, tests: bool, holding: str = "") -> Iterator[Source]:
        """Today's source files or test files, changed or not, that hold some text."""
        for path in self.changes.today:
            if language_of(path) == language and self.is_test(path) == tests:
                content = self.changes.new(path, MAX_SOURCE_BYTES)
                if content and holding.encode(errors="replace") in content:
                    yield self.parsed(path)

    def likely_tested(self, language: str) -> Iterator[Source]:
        """Source files that hold functions, beginning with those that a test file is named for."""
        words = set(re.split(r"[/_.-]|Test", " ".join(filter(holds_tests, self.changes.today))))

        def has_no_test_file(path: str) -> bool:
            return words.isdisjoint(re.split(r"[/_.-]", path)[-2:-1])

        return self._sources(sorted(self._source_paths(language), key=has_no_test_file))

    def sources_in(self, language: str, folder: str) -> Iterator[Source]:
        """Source files at any depth that hold functions, in an order that favours no subfolder."""
        prefix = f"{folder}/" if folder else ""
        paths = [path for path in self._source_paths(language) if path.startswith(prefix)]
        paths.sort(key=lambda path: zlib.crc32(path.encode(errors="replace")))
        return self._sources(path for path in paths if not self.needs_no_tests(path))

    def _source_paths(self, language: str) -> list[str]:
        paths = (path for path in self.changes.today if language_of(path) == language)
        return [path for path in paths if not (self.is_test(path) or self.is_set_aside(path))]

    def _sources(self, paths: Iterable[str]) -> Iterator[Source]:
        for path in paths:
            content = self.changes.new(path, MAX_SOURCE_BYTES)
            if content and not is_generated(content):
                source = self.parsed(path)
                if source.functions:
                    yield source

    def _parse(self, path: str) -> str | None:
        """Keep both versions of the file, or say why not."""
        if language_of(path) is None:
            return None if path.endswith(DECLARATION_SUFFIXES) else "its language is not supported"
        old, new = self.changes.old(path), self.changes.new(path, MAX_SOURCE_BYTES)
        if old is None:
            return "its old version was not kept"
        if new is None or len(old) > MAX_SOURCE_BYTES:
            return f"it is larger than {MAX_SOURCE_BYTES // 1024} KiB"
        if is_generated(new) or path in self._marked_generated:
            return "it is generated"
        then, now = (parse_source(path, one, is_test_file=self.is_test(path)) for one in (old, new))
        if path in self.changes.past.files:
            self.old[path] = then
        if path in self.changes.today:
            self.new[path] = now
        known = {flaw.shape for flaw in then.flaws}
        for flaw in now.flaws:
            if flaw.shape not in known:
                return f"we cannot parse the code at line {flaw.line}"
        return None

    @cached_property
    def _old_folders(self) -> dict[str | None, set[str]]:
        """Those that had code, by its language."""
        paths: dict[str | None, list[str]] = {}
        for path in self.changes.past.files:
            paths.setdefault(language_of(path), []).append(path)
        return {language: folders_of(paths[language]) for language in paths}

    @cached_property
    def _languages_run(self) -> set[str] | None:
        tests = (language_of(path) for path in self.changes.today if holds_tests(path))
        known = languages_run_by(self._runner)
        return (set(filter(None, tests)) or None) if known is None else known


def _marked_generated(changes: ChangeSet, paths: list[str]) -> set[str]:
    """By `linguist-generated` in a `.gitattributes` file."""
    if not paths or not any(path.endswith(".gitattributes") for path in changes.today):
        return set()
    question = git.Question(changes.root, "check-attr", "-z", "linguist-generated", "--", *paths)
    fields = question.records() or []
    return {
        path
        for path, value in zip(fields[::3], fields[2::3], strict=True)
        if value in ("set", "true")
    }
