"""Where in today's files a round's failures are, as far as that can be found."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from loopjudge.change.archive import read_now
from loopjudge.change.tests import Located, find_test
from loopjudge.checks.models import output_name
from loopjudge.errors import InputError
from loopjudge.languages.names import files_like, language_of
from loopjudge.languages.source import parse_source
from loopjudge.loop.paths import Paths
from loopjudge.project.classify.protected import is_protected_by_default
from loopjudge.project.tree.listing import Files, list_files
from loopjudge.runners.diagnostics import parse_placed
from loopjudge.runners.ids import MAX_ID_CHARS, is_in_unit, names_test, without_volatile
from loopjudge.system.files import MIB, read_text
from loopjudge.text import numbered, printable

Place = tuple[str, int | None]

_MOST_FILES_PARSED = 20


def read_places(paths: Paths, failures: Sequence[str]) -> dict[str, Place]:
    """A path from the project's root, and a line, for each failure that has them."""
    files = list_files(paths.root, may_cache=False)
    places: dict[str, Place] = {}
    for check in {failure.partition(": ")[0] for failure in failures if ": " in failure}:
        with suppress(InputError, OSError):
            places |= _complaints(paths, check, files)
    tests = {
        path: read_now(paths.root, path, MIB) or b""
        for path in files
        if language_of(path)
        and (is_protected_by_default(path) or files_like(path).mix_tests_and_source)
    }
    for failure in failures:
        if failure not in places and (place := _test(failure, tests)):
            places[failure] = place
    return places


def _complaints(paths: Paths, check: str, files: Files) -> Iterator[tuple[str, Place]]:
    text = printable(read_text(paths.test_output.with_name(output_name(check))) or "")
    found = list(parse_placed(line[:1000].rstrip() for line in text.splitlines()))
    names = numbered(f"{check}: {without_volatile(complaint.text)}" for complaint in found)
    for name, complaint in zip(names, found, strict=True):
        path = Path(complaint.file).as_posix().removeprefix(f"{paths.root.as_posix()}/")
        # The check may have run in a folder further down.
        inner = [] if path in files else [other for other in files if other.endswith(f"/{path}")]
        if path in files or len(inner) == 1:
            yield name, (inner[0] if inner else path, int(complaint.line))


def _test(failure: str, contents: dict[str, bytes]) -> Place | None:
    ending = re.findall(r"\w+", re.sub(r"\[.*\]$|(?<=::)(Test\w*)/.*", r"\1", failure))[-1:]
    holders = [path for path in contents if "".join(ending).encode() in contents[path]]
    holders.sort(key=lambda path: Path(path).stem not in failure)
    known = [
        Located(path, test)
        for path in holders[:_MOST_FILES_PARSED]
        for test in parse_source(path, contents[path], is_test_file=True).tests
    ]
    found = find_test(failure, known)
    if found and names_test(failure, found.test.name) > MAX_ID_CHARS:
        return found.path, found.test.line
    # A package that does not build names no one file.
    units = [path for path in contents if not files_like(path).are_compiled_by_folder]
    unloaded = [path for path in units if is_in_unit(path, failure)]
    return (unloaded[0], None) if len(unloaded) == 1 else None
