"""Making what points at the project point at its copy, or at a worktree of it."""

import html
import json
import os
import re
from collections.abc import Sequence
from functools import cache, reduce
from pathlib import Path
from urllib.parse import quote

from loopjudge.project.classify.generated import is_source
from loopjudge.system import git
from loopjudge.system.files import MIB

_SCRIPTS = (".sh", ".bash", ".ps1")
# Outside a project's own folder, these say where the user is, not where the project is.
_KEPT_VARIABLES = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP")
# A whole path, or one glued to a compiler's option as in -I/project.
_START = r"(?:(?<![\w.~)}-])|(?<=\s-[A-Za-z]))"
_REST = re.compile(r"(?:/[\w.@+-]+)+")
_REST_ON_WINDOWS = re.compile(r"(?:[/\\]+[\w.@+-]+)+")
_ON_WINDOWS = re.compile(r"[A-Za-z]:\\|\\\\")
_VARIABLE = r"\$\$?(?:\w+|\{\w+\}|\(\w+\))"


class PathRewriter:
    """The project's absolute paths, each with its place in the copy.

    Besides those spellings it knows any that leads there from `~`, a variable or a link. On
    Windows it knows instead the ways to write the same path, in either case.
    """

    def __init__(self, places: dict[str, str], scratch: str) -> None:
        self.places = places
        # The copy may lie inside the project, and a path that already leads into it stays.
        self._targets = places | {scratch: scratch}
        self._is_windows = any(map(_ON_WINDOWS.match, places))
        self._rest = _REST_ON_WINDOWS if self._is_windows else _REST
        neighbours = {path: path for place in places for path in _named_like(place)}
        spelt_targets = [
            (here, (there, target))
            for place, target in (neighbours | self._targets).items()
            for here, there in _spelt_alike(place, target)
        ]
        # Where two spellings of a place are the same, the plainer one decides.
        self._known = {self._folded(here): there for here, there in reversed(spelt_targets)}
        known = sorted({here for here, _ in spelt_targets}, key=len, reverse=True)
        names = f"(?{'i' if self._is_windows else ''}:{'|'.join(map(re.escape, known))})"
        self._mentioned = re.compile(names)
        odd = {part for place in places for part in place.split("/") if re.search(r"[^\w.-]", part)}
        parts = [*map(re.escape, odd), *(re.escape(part.replace(" ", r"\ ")) for part in odd)]
        step = r"/(?:{})(?![\w.@+-])".format("|".join([*parts, r"[\w.@+-]+"]))
        spelt = rf'(?:~[\w-]*|"{_VARIABLE}"|{_VARIABLE}|(?<![/<]))(?:{step})+'
        self._spelt = re.compile(rf'(?=[~$"/])(?<![\w.~)}}-]){spelt}')
        self._pattern = re.compile(rf"{_START}(?:({names})(?![\w.-])|{spelt})")
        self._followed = cache(self._follow)

    def text(self, text: str) -> str:
        def moved(match: re.Match[str]) -> str:
            if match[1]:
                there, path = self._known.get(self._folded(match[1]), ("", ""))
            else:
                there = path = self._followed(match[0]) or ""
            if not there or self._folded(there) == self._folded(match[0]):
                return match[0]
            rest = self._rest.match(text, match.end(), match.end() + 1024)
            return there if self._moves(path + (rest[0] if rest else "")) else match[0]

        return self._pattern.sub(moved, text)

    def _folded(self, path: str) -> str:
        return path.lower() if self._is_windows else path

    def _moves(self, there: str) -> bool:
        return True

    def data(self, content: bytes) -> bytes:
        if b"\0" in content:
            return content
        text = content.decode(errors="surrogateescape")
        # Few files name the project, and these looks are far quicker than the whole pattern.
        if self._mentioned.search(text) or any(map(self._followed, self._spelt.findall(text))):
            return self.text(text).encode(errors="surrogateescape")
        return content

    def content(self, path: str, content: bytes) -> bytes:
        """A file for the copy. Source stays as it is, since `/app/login` may be a URL there."""
        is_program = is_source(path) and not path.endswith(_SCRIPTS)
        return content if is_program else self.data(content)

    def _follow(self, spelt: str) -> str | None:
        """The path in the copy, if this one leads into the project."""
        if self._is_windows:
            return None  # There `/Users/me` is only the end of a path, after its drive.
        head, *steps = spelt.split("/")
        name = head.strip('"${}()')
        if head.startswith("~"):
            place = os.path.expanduser(head)
        else:
            place = os.environ.get(name, "") if head else os.sep
        # A variable that leads into the project is rewritten itself, and a script changes PWD.
        if not os.path.isabs(place) or name.endswith("PWD") or self._inside(place):
            return None
        for count, step in enumerate(steps, 1):
            place = os.path.join(place, step.replace(r"\ ", " "))
            if not os.path.exists(place):
                break
            if moved := self._inside(place):
                moved = moved.replace(" ", r"\ ") if r"\ " in spelt else moved
                return "/".join([moved, *steps[count:]])
        return None

    def _inside(self, path: str) -> str | None:
        real = os.path.realpath(path)
        for place in sorted(self._targets, key=len, reverse=True):
            if (real + os.sep).startswith(place + os.sep):
                return self._targets[place] + real[len(place) :]
        return None

    def undo(self, output: Path) -> None:
        """Make what the tests wrote name the project, since a test's id can hold a path."""
        restored = output.with_name(output.name + ".restored")
        spell = html.escape if output.suffix == ".xml" else str
        pairs = [
            (os.fsencode(spell(there)), os.fsencode(spell(here)))
            for real, copy in self.places.items()
            for here, there in _spelt_alike(real, copy)
        ]
        with open(output, "rb") as lines, open(restored, "wb") as file:
            while line := lines.readline(MIB):
                for there, here in pairs:
                    line = line.replace(there, here)
                file.write(line)
        restored.replace(output)

    def link(self, real: str, target: str) -> str:
        """The target for the copy of the link at `real`."""
        reached = os.path.normpath(os.path.join(os.path.dirname(real), target))
        moved = self.text(reached)
        return target if moved != reached and not os.path.isabs(target) else moved


class WorktreeRewriter(PathRewriter):
    """From the main checkout to a worktree. What only the first has, such as `.venv`, stays."""

    def __init__(self, main: str, worktree: str) -> None:
        super().__init__({main: worktree}, worktree)
        self._main, self._worktree = main, worktree

    def _moves(self, there: str) -> bool:
        here = self._main + there.removeprefix(self._worktree)
        return os.path.lexists(there) or not os.path.lexists(here)


def _spelt_alike(place: str, target: str) -> list[tuple[str, str]]:
    """Each way to write the first path, with the second written in the same way."""
    if not _ON_WINDOWS.match(place):
        return [(place, target)]
    return list(dict.fromkeys(zip(_spellings(place), _spellings(target), strict=True)))


def _spellings(windows_path: str) -> list[str]:
    forward, escaped = windows_path.replace("\\", "/"), windows_path.replace("\\", "\\\\")
    in_json = json.dumps(windows_path)[1:-1]
    in_url = quote(forward, safe="/:", errors="surrogatepass")
    in_git_bash = re.sub(r"^(\w):", lambda drive: "/" + drive[1].lower(), forward)
    return [windows_path, forward, escaped, in_json, in_url, in_git_bash]


def _named_like(place: str) -> list[str]:
    """Neighbours such as `shop - Copy`, whose path looks like `shop` and some more words."""
    parent, name = os.path.split(place)
    try:
        names = os.listdir(parent)
    except OSError:
        return []
    longer = re.compile(rf"{re.escape(name)}[^\w.-]")
    return [os.path.join(parent, other) for other in names if longer.match(other)]


def rewritten(text: str, rewriters: Sequence[PathRewriter]) -> str:
    return reduce(lambda moved, rewriter: rewriter.text(moved), rewriters, text)


def environment_for(
    rewriters: Sequence[PathRewriter],
    python_folder: Path,
    sources: Sequence[Path] = (),
    packages: dict[str, tuple[str, int]] | None = None,
) -> dict[str, str]:
    """Variables with which a run reads the files at the last rewriter's end."""
    env = {
        name: value if name in _KEPT_VARIABLES else rewritten(value, rewriters)
        for name, value in git.environment().items()
    }
    places = {
        place: rewritten(there, rewriters[number + 1 :])
        for number, rewriter in reversed(list(enumerate(rewriters)))
        for place, there in rewriter.places.items()
    }
    python_folder.mkdir(exist_ok=True)
    hook = Path(__file__).with_name("redirect.py").read_text(encoding="utf-8")
    call = f"\ninstall({places!a}, {list(map(str, sources))!a}, {packages or {}!a})\n"
    (python_folder / "sitecustomize.py").write_text(hook + call, encoding="utf-8")
    env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(python_folder), env.get("PYTHONPATH")]))
    return env
