"""The test files that import some source, directly or not. Names are matched, not resolved."""

import posixpath
import re
from collections.abc import Callable, Collection

from loopjudge.change.code import MAX_SOURCE_BYTES, CodeChange
from loopjudge.languages.names import files_like, language_of
from loopjudge.project.classify.exempt import is_exempt
from loopjudge.project.classify.generated import is_source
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
    importers, every_test = find_importers(code, paths), filter(holds_tests, code.changes.today)
    return {path for path in every_test if importers is None or path in importers}


def find_importers(code: CodeChange, paths: Collection[str]) -> set[str] | None:
    """These files and all that import them. None where imports do not tell."""
    if not paths:
        return set()
    today, languages = code.changes.today, set(map(language_of, paths))
    # What is exempt by default is other people's code, which imports none of the project's.
    files = [path for path in today if language_of(path) in languages]
    files = [path for path in files if path in paths or not is_exempt(path, (), today)]
    if len(files) > _MAX_FILES or not all(files_like(path).import_what_they_use for path in paths):
        return None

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
            return None
        new = {one for name in _names_of(path) for one in importers.pop(name, ())} - reached
        reached |= new
        pending += (one for one in new if not holds_tests(one))
    return reached


def find_borrowers(
    code: CodeChange, paths: Collection[str], may_borrow: Callable[[str], bool] = holds_tests
) -> set[str]:
    """The files that import or extend one of these test files, directly or not."""
    today = code.changes.today if paths else ()
    rest = {path for path in today if is_source(path) and may_borrow(path)} - set(paths)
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
