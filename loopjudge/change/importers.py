"""The test files that import some source, directly or not. Names are matched, not resolved."""

import posixpath
import re
from collections.abc import Collection

from loopjudge.change.code import MAX_SOURCE_BYTES, CodeChange
from loopjudge.languages.names import files_like, language_of
from loopjudge.project.classify.exempt import is_exempt
from loopjudge.project.classify.protected import configures_runner, holds_tests

# An import, with any list in brackets, or the name of a script that is run as a program.
_NAMES_A_MODULE = re.compile(
    rb"(?:import|require|from)\b(?:[^\n(]*\([^)]*\)|[^\n]*)|[\w-]+\.(?:py|[cm]?[jt]s)[\"']"
)
_WORD = re.compile(rb"[\w-]+")
# What a module at the top of a package is imported as.
_THE_TOP = re.compile(rb"""["'](?:\.\.?/?)+["']""")
_BORROWS = rb"(?:import|from|require|extends|mod)[^\n]{0,200}?\b(?:%s)\b"
_IS_A_PROGRAM = re.compile(rb"(?m)^package main(?:_test)?\b")
_MAX_FILES = 3000


def find_importing_tests(code: CodeChange, paths: Collection[str]) -> set[str]:
    """Every test file, where imports do not tell."""
    if not paths:
        return set()
    today, languages = code.changes.today, set(map(language_of, paths))
    every_test = set(filter(holds_tests, today))
    # What is exempt by default is other people's code, which imports none of the project's.
    files = [path for path in today if language_of(path) in languages]
    files = [path for path in files if path in paths or not is_exempt(path, (), today)]
    if len(files) > _MAX_FILES or not all(files_like(path).import_what_they_use for path in paths):
        return every_test

    # Go's top package goes by the module's name, so any file may use it, unless it is a program.
    at_top = [path for path in files if "/" not in path and files_like(path).are_compiled_by_folder]
    is_program = all(_IS_A_PROGRAM.search(code.unparsed(path).content) for path in at_top)
    tops = set() if is_program else {b""}
    importers: dict[bytes, list[str]] = {}
    for path in files:
        said = b" ".join(_NAMES_A_MODULE.findall(code.changes.new(path, MAX_SOURCE_BYTES) or b""))
        names = set(_WORD.findall(said))
        if _THE_TOP.search(said):
            names.add(b"index")
        if files_like(path).are_compiled_by_folder:
            names |= {*_names_of(path), *tops}
        for name in names:
            importers.setdefault(name, []).append(path)

    reached, pending = set(paths), list(paths)
    while pending:
        path = pending.pop()
        if configures_runner(path):
            return every_test
        new = {one for name in _names_of(path) for one in importers.pop(name, ())} - reached
        reached |= new
        pending += new - every_test
    return reached & every_test


def find_imported_helpers(code: CodeChange) -> set[str]:
    """Changed helpers of the tests that bear only on those that import them, as packages of Go do.

    A file that none imports may be read as data.
    """
    changes = code.changes
    helpers = [
        path
        for path in changes.paths
        if files_like(path).are_compiled_by_folder and code.is_test(path) and not holds_tests(path)
    ]
    languages = set(map(language_of, helpers))
    imports = b" ".join(
        found
        for path in (changes.today if helpers else ())
        if language_of(path) in languages and not is_exempt(path, (), changes.today)
        for found in _NAMES_A_MODULE.findall(changes.new(path, MAX_SOURCE_BYTES) or b"")
    )
    return {path for path in helpers if b'/%s"' % _names_of(path)[0] in imports}


def find_borrowing_tests(code: CodeChange, paths: Collection[str]) -> set[str]:
    """The test files that import or extend one of these test files, directly or not."""
    rest = {path for path in code.changes.today if paths and holds_tests(path)} - set(paths)
    found: set[str] = set()
    while paths:
        stems = (posixpath.splitext(posixpath.basename(path))[0] for path in paths)
        names = "|".join(map(re.escape, stems)).encode(errors="replace")
        borrows = re.compile(_BORROWS % names)
        paths = {path for path in rest - found if borrows.search(code.unparsed(path).content)}
        found |= paths
    return found


def _names_of(path: str) -> list[bytes]:
    folder, name = posixpath.split(path)
    stem = name.partition(".")[0]
    if files_like(path).are_compiled_by_folder:
        names = [posixpath.basename(folder)]
    else:
        names = [stem, *[posixpath.basename(folder)] * (stem in ("index", "__init__", "__main__"))]
    return [name.encode(errors="replace") for name in names]
