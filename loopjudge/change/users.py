"""The test files that use a helper or a fixture: they import it or name it, directly or not."""

import posixpath
import re
from collections.abc import Collection
from functools import cached_property

from loopjudge.change.code import CodeChange
from loopjudge.change.importers import find_importers
from loopjudge.languages.names import files_like, language_of
from loopjudge.project.classify.generated import is_source
from loopjudge.project.classify.manifests import is_manifest
from loopjudge.project.classify.protected import configures_runner, holds_tests

_WORD = re.compile(r"[\w-]+")
# A part of a path, or of a dotted name.
_PART = re.compile(r"""(?<=["'`/.])[\w-]+(?=["'`/.])""")


def find_users(code: CodeChange, paths: Collection[str]) -> set[str] | None:
    """None if the runner may load one of them for any test, as it must if nothing else does."""
    names = _Names(code)
    if not all(names.files_naming(path) or _is_imported(code, path) for path in paths):
        return None
    reached, pending = set[str](), set(paths)
    while pending:
        importers = find_importers(code, list(filter(is_source, pending)))
        if importers is None:
            return None
        new = (pending | importers) - reached
        helpers = [path for path in new if not holds_tests(path)]
        if any(map(names.is_known_to_the_runner, filter(code.is_test, helpers))):
            return None
        reached |= new
        pending = {one for it in filter(code.is_test, helpers) for one in names.files_naming(it)}
        pending -= reached
    return set(filter(holds_tests, reached))


def _is_imported(code: CodeChange, path: str) -> bool:
    return is_source(path) and find_importers(code, [path]) != {path}


class _Names:
    def __init__(self, code: CodeChange) -> None:
        self._code, self._today = code, code.changes.today

    def files_naming(self, path: str) -> set[str]:
        """With the tests that may find it by its place."""
        naming = {one for word in self._of(path) for one in self._files.get(word, ())} - {path}
        return naming and naming | {test for test in self._tests if _lies_at(path, test)}

    def is_known_to_the_runner(self, path: str) -> bool:
        return not self._settings.isdisjoint(self._of(path))

    def _of(self, path: str) -> set[str]:
        """Its own, and those of its folders that have no tests."""
        folder, name = posixpath.split(path)
        folders = set(_WORD.findall(folder)) - self._folders_with_tests
        return folders | set(_WORD.findall(name)[:1])

    @cached_property
    def _tests(self) -> list[str]:
        return list(filter(holds_tests, self._today))

    @cached_property
    def _folders_with_tests(self) -> set[str]:
        return set(_WORD.findall(" ".join(map(posixpath.dirname, self._tests))))

    @cached_property
    def _files(self) -> dict[str, set[str]]:
        """By each name that they hold. A file of tests may find its data by its own."""
        files: dict[str, set[str]] = {}
        for path in filter(is_source, self._today):
            if not self._code.is_set_aside(path):
                own = f"/{posixpath.basename(path)}" * holds_tests(path)
                for word in _PART.findall(f"{self._text(path)} {own}"):
                    files.setdefault(word, set()).add(path)
        return files

    @cached_property
    def _settings(self) -> set[str]:
        changes = self._code.changes
        paths = [path for path in self._today if configures_runner(path) or is_manifest(path)]
        texts = map(self._text, [*paths, *changes.protection.scripts])
        return set(_WORD.findall(" ".join([changes.test_command, *texts])))

    def _text(self, path: str) -> str:
        return self._code.unparsed(path).content.decode(errors="replace")


def _lies_at(path: str, test: str) -> bool:
    """It is data beside the test, or anywhere within the test's package of Go."""
    folder = posixpath.dirname(test)
    if files_like(test).are_compiled_by_folder:
        return f"/{path}".startswith(posixpath.join("/", folder, ""))
    return not language_of(path) and posixpath.dirname(path) == folder
