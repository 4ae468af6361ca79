"""`go test ./...` compiles every package that imports an edited one, even if it has no tests.

In a run of some tests, an empty package stands in for each that those do not import.
Imports are matched by their last word, which errs towards keeping a package.
"""

import posixpath
import re
from collections.abc import Iterable, Mapping
from functools import cache

from loopjudge.change.code import CodeChange
from loopjudge.project.classify.protected import holds_tests
from loopjudge.project.edits import Edits, Version
from loopjudge.project.tree.blobs import REGULAR

_BUILT = re.compile(r"(?!(?:.*/)?(?:vendor|testdata)/).*\.go")
_IMPORTS = re.compile(rb'(?ms)^import\s*(?:\(.*?\)$|[^\n(]*")')
_LAST_WORD = re.compile(rb'([\w.-]+)"')
_EMPTY = Version(REGULAR, b"package main\n\nfunc main() {}\n")


class GoPackages:
    def __init__(self, code: CodeChange) -> None:
        self._today, self._is_test = code.changes.today, code.is_test
        self._read = cache(lambda path: code.changes.new(path) or b"")

    def sparing(self, edits: Edits) -> Edits:
        """These edits, and those that spare the compiler."""
        edited = [path for path in filter(_BUILT.fullmatch, edits) if not holds_tests(path)]
        if not edited:
            return edits
        contents = {
            path: version.content if (version := edits.get(path)) else self._read(path)
            for path in filter(_BUILT.fullmatch, {*self._today, *edits})
            if edits.get(path, True)
        }
        tests = list(filter(holds_tests, contents))
        # A test may build a program of the project.
        if any(b'"go"' in contents[path] for path in tests):
            return edits
        imports = self._imports(contents)
        importers = {one: {it for it in imports if one in imports[it]} for one in imports}
        # An edited file that belongs to the tests may be read as data.
        needed = _reached([*tests, *filter(self._is_test, edited)], imports)
        spared = _reached(edited, importers) - needed
        gone: Edits = {path: None for path in contents if posixpath.dirname(path) in spared}
        empty = {posixpath.join(posixpath.dirname(path), "loopjudge.go"): _EMPTY for path in gone}
        return edits | gone | empty

    def _imports(self, contents: dict[str, bytes]) -> dict[str, set[str]]:
        """By folder. The top of a module goes by the module's name, so any may import it."""
        words: dict[str, set[bytes]] = {}
        tops = set()
        for path, content in contents.items():
            folder = posixpath.dirname(path)
            said = _LAST_WORD.findall(b" ".join(_IMPORTS.findall(content)))
            words.setdefault(folder, set()).update(said)
            is_top = posixpath.join(folder, "go.mod") in self._today or not folder
            if is_top and not re.search(rb"(?m)^package main\b", content):
                tops.add(folder)
        names = {one: posixpath.basename(one).encode(errors="replace") for one in words}
        return {one: tops | {it for it in names if names[it] in words[one]} for one in words}


def _reached(paths: Iterable[str], links: Mapping[str, set[str]]) -> set[str]:
    """The folders of these files, and all that they lead to."""
    folders, pending = set[str](), set(map(posixpath.dirname, paths))
    while pending:
        folders |= pending
        pending = {one for folder in pending for one in links.get(folder, ())} - folders
    return folders
