"""Telling by its content that a file with an ordinary name belongs to the tests."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator

_Read = Callable[[str], str]

_ASSERTS = re.compile(r"\bassert|\bFAIL|\bexpect\(|\bpytest\b")
_IMPORTS = re.compile(r"(?m)^.*\b(?:import|require|require_relative|require_once|use)\b.*")
_HELPER = re.compile(r"(?:^|/)(?:helpers?|fixtures?|support|assertions|asserts|mocks)\.\w+$")
_MAX_NEIGHBOURS = 40


def tests_other_files(path: str, paths: Collection[str], read: _Read) -> bool:
    """It asserts, and imports from the project: a program that tests itself does not."""
    text, suffix = read(path), posixpath.splitext(path)[1]
    imported = _imported(text)
    others = (other for other in paths if other != path and other.endswith(suffix))
    return bool(_ASSERTS.search(text)) and any(
        not imported.isdisjoint(other.removesuffix(suffix).split("/")) for other in others
    )


def is_compiled_check(path: str, read: _Read) -> bool:
    if not path.endswith((".c", ".cc", ".cpp")):
        return False
    text = read(path)
    return bool(re.search(r"\bmain\s*\(", text) and _ASSERTS.search(text))


def helpers(paths: Collection[str], read: _Read, is_test: Callable[[str], bool]) -> Iterator[str]:
    """Files that assert, that only the tests beside them import, and that have no test."""
    for path in paths:
        if not _HELPER.search(path) or is_test(path):
            continue
        folder = posixpath.dirname(path)
        stem, suffix = posixpath.splitext(posixpath.basename(path))
        near = [p for p in paths if p.endswith(suffix) and posixpath.dirname(p) == folder]
        tests = list(filter(is_test, near))
        if not tests or len(near) > _MAX_NEIGHBOURS or not _ASSERTS.search(read(path)):
            continue
        users = [other for other in near if other != path and stem in _imported(read(other))]
        if users and all(map(is_test, users)) and not any(stem in test for test in tests):
            yield path


def _imported(text: str) -> set[str]:
    return set(re.findall(r"\w+", " ".join(_IMPORTS.findall(text))))
