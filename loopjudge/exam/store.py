"""Pinning an exam: its files go into an archive, where no runner finds them."""

import hashlib
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal

from loopjudge.exam.models import Exam, ExamFile, Kind
from loopjudge.languages.names import language_of
from loopjudge.project.classify.protected import (
    configures_runner,
    holds_tests,
    is_protected_by_default,
)
from loopjudge.root import WORK
from loopjudge.system import files
from loopjudge.system.secrets import Secrets
from loopjudge.system.work import work_folder
from loopjudge.text import one_line, printable

Contents = Mapping[str, bytes]

# For all the files together, since every hook reads the journal.
_MAX_SHOWN_CHARACTERS = 40_000


def describe_exam(
    root: Path,
    contents: Contents,
    written_by: Literal["person", "grader"],
    source: str,
    kinds: Mapping[str, Kind] | None = None,
) -> Exam:
    """Without `kinds`, every test is stated."""
    secrets, tests, shown = Secrets(root), _find_tests(contents), []
    for path, content in sorted(contents.items()):
        text = "" if b"\0" in content else printable(secrets.mask(files.decode(content)))
        limit = _MAX_SHOWN_CHARACTERS // len(contents)
        kind = kinds[path] if kinds else "stated"
        shown.append(
            ExamFile(
                path=path,
                kind=kind if path in tests else "helper",
                content=text if len(text) <= limit else f"{text[:limit]}...",
            )
        )
    source = one_line(secrets.mask(source))
    return Exam(key=_key(contents), written_by=written_by, source=source, files=shown)


def is_test_code(path: str) -> bool:
    return is_protected_by_default(path) and not configures_runner(path)


def _find_tests(contents: Contents) -> list[str]:
    """Where no name is a known one for a file of tests, as in PHP, each is taken for one."""
    from loopjudge.languages.source import parse_source

    def defines_tests(path: str) -> bool:
        if not (language_of(path) and is_test_code(path)):
            return False
        return bool(parse_source(path, contents[path], is_test_file=True).tests)

    known = [path for path in contents if holds_tests(path) or defines_tests(path)]
    return known or list(filter(is_test_code, contents))


def write_contents(root: Path, contents: Contents) -> None:
    """They replace those of any earlier exam."""
    work_folder(root)
    pinned = _archive(root, _key(contents))
    with (
        files.replacing(pinned, at_most=files.OWNER_ONLY) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        for path, content in contents.items():
            archive.writestr(path, content)
    for other in set(pinned.parent.glob("*.zip")) - {pinned}:
        files.remove(other)


def read_contents(root: Path, exam: Exam) -> Contents | None:
    """None if they are lost, or were edited."""
    with (
        suppress(OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error),
        zipfile.ZipFile(_archive(root, exam.key)) as archive,
    ):
        contents = {name: archive.read(name) for name in archive.namelist()}
        return contents if _key(contents) == exam.key else None
    return None


def _archive(root: Path, key: str) -> Path:
    return root / WORK / "exams" / f"{key}.zip"


def _key(contents: Contents) -> str:
    return hashlib.sha256(repr(sorted(contents.items())).encode()).hexdigest()[:20]
