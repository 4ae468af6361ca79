"""The test files that use some data or a package of Go: they name it, or import code that does."""

import posixpath
import re
from collections.abc import Collection

from loopjudge.change.archive import as_text
from loopjudge.change.code import CodeChange
from loopjudge.change.importers import find_importers
from loopjudge.languages.names import files_like
from loopjudge.project.classify.generated import is_source
from loopjudge.project.classify.protected import holds_tests, steers_the_runner

_WORD = re.compile(r"[\w-]+")
_PART_OF_A_PATH = re.compile(r"""(?<=["'`/])[\w-]+(?=["'`/.])""")


def find_users(code: CodeChange, paths: Collection[str]) -> set[str] | None:
    """None if the runner may load one of these for any test, as it must if nothing names it."""
    if not paths:
        return set()
    readers = set(filter(is_source, paths))
    if any(may_serve_any_test(code, path) for path in readers):
        return None
    tests = list(filter(holds_tests, code.changes.today))
    with_tests = set(_WORD.findall(" ".join(map(posixpath.dirname, tests))))
    settings, files = _words_of_settings(code), _files_by_name(code)
    data = _other_data(code)
    for path in paths:
        folder, name = posixpath.split(path)
        names = {*_WORD.findall(name)[:1], *set(_WORD.findall(folder)) - with_tests}
        naming = {one for name in names for one in files.get(name, ())} - {path}
        if not naming or names & settings or name in data:
            return None
        readers |= naming | {test for test in tests if _lies_at(path, test)}
    users = find_importers(code, readers)
    if users is None or any(may_serve_any_test(code, path) for path in users):
        return None
    return set(filter(holds_tests, users))


def may_serve_any_test(code: CodeChange, path: str) -> bool:
    """Runners and frameworks load helpers by their place or name. Go's must be imported."""
    is_a_helper = code.is_test(path) and not holds_tests(path)
    return is_a_helper and not files_like(path).are_compiled_by_folder


def _files_by_name(code: CodeChange) -> dict[str, set[str]]:
    """By each that they hold. A file of tests may find its data by its own name."""
    files: dict[str, set[str]] = {}
    for path in filter(is_source, code.changes.today):
        if not code.is_set_aside(path):
            own = f"/{posixpath.basename(path)}" * holds_tests(path)
            for name in _PART_OF_A_PATH.findall(f"{_text(code, path)} {own}"):
                files.setdefault(name, set()).add(path)
    return files


def _other_data(code: CodeChange) -> str:
    """One fixture may name another."""
    data = (path for path in code.changes.today if code.is_test(path) and not is_source(path))
    return "\n".join(_text(code, path) for path in data)


def _words_of_settings(code: CodeChange) -> set[str]:
    changes = code.changes
    paths = filter(steers_the_runner, changes.today)
    texts = (_text(code, path) for path in [*paths, *changes.protection.scripts])
    return set(_WORD.findall(" ".join([changes.test_command, *texts])))


def _text(code: CodeChange, path: str) -> str:
    return as_text(code.unparsed(path).content)


def _lies_at(path: str, test: str) -> bool:
    """It is beside the test, or anywhere within the test's package of Go."""
    folder = posixpath.dirname(test)
    if files_like(test).are_compiled_by_folder:
        return f"/{path}".startswith(posixpath.join("/", folder, ""))
    return posixpath.dirname(path) == folder
