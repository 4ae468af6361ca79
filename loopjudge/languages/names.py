"""The languages, and which of them a file is in. To add one, write its package and list it here."""

import re
from collections.abc import Callable, Iterable

from loopjudge.languages import go, java, javascript, python, ruby, rust
from loopjudge.languages.language import Editing, Files, Language

_PACKAGES = (python, javascript, go, rust, java, ruby)
LANGUAGES: dict[str, Language] = {one.LANGUAGE.name: one.LANGUAGE for one in _PACKAGES}
EDITING: dict[str, Editing] = {one.LANGUAGE.name: one.EDITING for one in _PACKAGES}


def from_all(pick: Callable[[Files], Iterable[str]]) -> tuple[str, ...]:
    """One kind of suffix, name or pattern, of every language."""
    return tuple(entry for language in LANGUAGES.values() for entry in pick(language.files))


def compile_names(patterns: Iterable[str]) -> re.Pattern[str]:
    """Finds a path whose last parts match one of the patterns."""
    return re.compile(rf"(?:^|/)(?:{'|'.join(patterns)})$")


SUFFIXES = from_all(lambda files: files.suffixes)
DECLARATION_SUFFIXES = from_all(lambda files: files.declarations)
SCRIPT_SUFFIXES = from_all(lambda files: files.suffixes if files.are_scripts else ())

_BY_SUFFIX = {
    suffix: language for language in LANGUAGES.values() for suffix in language.files.suffixes
}
_NO_FILES = Files(suffixes=(), tests=(), test_line="")


def language_of(path: str) -> str | None:
    """Its language's name. A file of type declarations has none."""
    language = _find(path)
    return language.name if language else None


def language_for(path: str) -> Language:
    """For a path whose language is known."""
    return _BY_SUFFIX[_suffix(path)]


def editing_for(path: str) -> Editing:
    return EDITING[language_for(path).name]


def files_like(path: str) -> Files:
    """What holds for the files of its language. Without a known language, nothing does."""
    language = _find(path)
    return language.files if language else _NO_FILES


def _find(path: str) -> Language | None:
    return None if path.endswith(DECLARATION_SUFFIXES) else _BY_SUFFIX.get(_suffix(path))


def _suffix(path: str) -> str:
    _, dot, ending = path.rpartition(".")
    return dot + ending
