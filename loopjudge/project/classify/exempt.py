"""Code that a test suite is not meant to reach."""

import posixpath
import re
from collections.abc import Collection, Sequence

from loopjudge.languages.names import compile_names, from_all
from loopjudge.project.classify.manifests import is_manifest
from loopjudge.project.tree.patterns import parse_patterns
from loopjudge.runners import formats

# Only at the top of a project or package: src/main/java/com/example/ is no example.
_SIDE_FOLDER = re.compile(
    r"_?(?:scripts?|tools|bin|hack|examples?|samples?|demos?|playground|docs?|website"
    r"|bench(?:es|marks?)?|perf|vendor|third_party)|\..+"
)
_ANYWHERE = re.compile(
    r"(?:^|/)(?:migrations|db/migrate|alembic|_*generated_*)/"
    r"|(?:^|/)\.[^/]+$"
    r"|[._](?:stories|bench|min|generated|gen|pb|pb2|pb2_grpc)\.\w+$|^[^/]+\.config\.\w+$"
)
_TOOLING = compile_names(from_all(lambda files: files.tooling))
_PACKAGE_MARKS = from_all(lambda files: files.package_marks)
_GENERATED = re.compile(
    rb"(?im)^\W*(?:.{0,80}@generated|.{0,80}\bgenerated\b.{0,120}\bdo not (?:edit|modify)"
    rb"|(?:this (?:file|code) (?:is|was|has been) )?auto(?:matically |-)?generated\b)"
)
_SETTINGS = re.compile(r"(?:^|[/._-])(?:settings|config(?:uration)?|conf|env(?:ironments?)?)[/._-]")
_MINIFIED_BYTES_PER_LINE = 500


def is_exempt(path: str, files: Collection[str], patterns: Sequence[str]) -> bool:
    """By its place or name. `[evidence] exempt` can add a file, or take one back with `!`."""
    if (chosen := parse_patterns(tuple(patterns))(path)) is not None:
        return chosen
    parts = path.split("/")
    for depth, name in enumerate(parts[:-1]):
        if _SIDE_FOLDER.fullmatch(name) and _is_top("/".join(parts[:depth]), files):
            return True
    return bool(_ANYWHERE.search(path) or _TOOLING.search(path))


def _is_top(folder: str, files: Collection[str]) -> bool:
    return not folder or any(
        posixpath.dirname(path) == folder
        and (is_manifest(path) or posixpath.basename(path) in _PACKAGE_MARKS)
        for path in files
        if path.startswith(folder)
    )


def is_generated(content: bytes) -> bool:
    is_minified = len(content) > _MINIFIED_BYTES_PER_LINE * (content.count(b"\n") + 4)
    return is_minified or _GENERATED.search(content[:1000]) is not None


def holds_settings(path: str) -> bool:
    """Such a file may choose other settings for a test run."""
    return _SETTINGS.search(path.lower()) is not None


def languages_run_by(runner: str | None) -> set[str] | None:
    """None if the runner's name does not tell."""
    languages: set[str] = set()
    for name in (runner or "").split("+"):
        # A script and a JUnit report are no formats, and may stand for any language.
        reached = formats.load(name).languages if name in formats.SIGNS else None
        if reached is None:
            return None
        languages.update(reached)
    return languages
