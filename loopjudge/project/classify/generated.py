"""Telling what a run of the checks made from what somebody wrote meanwhile."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from posixpath import dirname, splitext

from loopjudge.languages.names import DECLARATION_SUFFIXES, SUFFIXES
from loopjudge.project.classify.protected import is_protected_by_default

# Languages that have no module in `languages`.
_OTHER_SOURCE = re.compile(
    r"\.(?:pyx|vue|svelte|kts?|scala|groovy|clj[cs]?|php|p[lm]|lua"
    r"|[ch](?:c|h|pp|xx)?|mm?|swift|cs|fs|vb|exs?|erl|hs|ml|dart|zig|nim|jl|r|R|(?:ba|z)?sh|ps1)$"
)
_SOURCE_SUFFIXES = SUFFIXES + DECLARATION_SUFFIXES
_OUTPUT_FOLDER = re.compile(
    r"(?:^|/)(?:_?build|cmake-build[^/]*|dist|out|output|obj|target|coverage|\.?te?mp(?!lat)[^/]*|logs?"
    r"|(?:[\w.]+[-_])?(?:reports?|results)|TestResults|_?generated_?)/"
)
_OUTPUT_FILE = re.compile(
    r"\.(?:log|out|o|obj|a|so|dll|exe|class|db|sqlite3?|pid|prof|trx|tap|lcov)$"
    r"|(?:^|[/_.-])(?:junit|reports?|results?|coverage|output|TEST-)[^/]*\.(?:xml|json|html|txt)$"
)
# This many new files of one kind in one folder are remembered as one pattern.
_MANY = 10


def is_source(path: str) -> bool:
    return path.endswith(_SOURCE_SUFFIXES) or _OTHER_SOURCE.search(path) is not None


def looks_like_output(path: str) -> bool:
    """A report, a log or a build product, to judge by its name."""
    if _OUTPUT_FILE.search(path):
        return True
    folder = _OUTPUT_FOLDER.search(path)
    # src/reports/pdf.py is code, and build/lib/pdf.py is not.
    top_build = path.startswith(("build/", "_build/", "dist/", "out/", "target/", "coverage/"))
    return folder is not None and (top_build or not is_source(path))


def folders_of(paths: Iterable[str]) -> set[str]:
    """Every folder that leads to one of the files; the root is the empty string."""
    folders = {""}
    for path in paths:
        while (path := path.rpartition("/")[0]) not in folders:
            folders.add(path)
    return folders


def covered_by(entries: Collection[str], paths: Iterable[str]) -> dict[str, list[str]]:
    """For each of the files that entries of `generated` cover, those entries."""
    known = set(entries)
    found = {}
    for path in paths if known else ():
        folders = (path[: end.end()] for end in re.finditer("/", path))
        if covering := [entry for entry in (path, _kind(path), *folders) if entry in known]:
            found[path] = covering
    return found


def made_by_run(before: Collection[str], new: Collection[str], *, is_rerun: bool) -> list[str]:
    """Entries for `generated` that cover the new files, those that may be somebody's work aside.

    A new folder of source files may be an agent's, unless one appears on the rerun as well.
    """
    known = folders_of(before) if new else set()
    by_folder: dict[str, list[str]] = {}
    loose = []
    for path in new:
        if folder := _new_folder(path, known):
            by_folder.setdefault(folder + "/", []).append(path)
        elif not _may_be_work(path):
            loose.append(path)
    folders = [
        folder
        for folder, paths in by_folder.items()
        if is_rerun or _OUTPUT_FOLDER.search(folder) or not any(map(_may_be_work, paths))
    ]
    return folders + _shortened(loose, before)


def _may_be_work(path: str) -> bool:
    return is_source(path) or is_protected_by_default(path.rpartition("/")[2])


def _new_folder(path: str, known: set[str]) -> str | None:
    outermost = None
    while (path := dirname(path)) not in known:
        outermost = path
    return outermost


def _shortened(paths: list[str], before: Collection[str]) -> list[str]:
    kinds = Counter(map(_kind, paths))
    common = {kind for kind, count in kinds.items() if count >= _MANY and "*." in kind}
    if common:
        common -= set(map(_kind, before))
    return [*common, *(path for path in paths if _kind(path) not in common)]


def _kind(path: str) -> str:
    folder, slash, name = path.rpartition("/")
    return f"{folder}{slash}*{splitext(name)[1]}"
