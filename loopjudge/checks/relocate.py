"""Making what points at the project point at its copy, or at a worktree of it."""

import html
import os
import re
import sys
from collections.abc import Sequence
from functools import cache, reduce
from pathlib import Path

from loopjudge.project.classify.generated import is_source
from loopjudge.system import git
from loopjudge.system.files import MIB

_SCRIPTS = (".sh", ".bash", ".ps1")
# Outside a project's own folder, these say where the user is, not where the project is.
_KEPT_VARIABLES = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP")
# A whole path, or one glued to a compiler's option as in -I/project.
_START = r"(?:(?<![\w.~)}-])|(?<=\s-[A-Za-z]))"
_REST = re.compile(r"(?:/[\w.@+-]+)+")
_VARIABLE = r"\$\$?(?:\w+|\{\w+\}|\(\w+\))"


class PathRewriter:
    """The project's absolute paths, each with its place in the copy.

    Besides those spellings it knows any that leads there from `~`, a variable or a link.
    """

    def __init__(self, places: dict[str, str], scratch: str) -> None:
        self.places = places
        # The copy may lie inside the project, and a path that already leads into it stays.
        self._targets = places | {scratch: scratch}
        names = "|".join(map(re.escape, sorted(self._targets, key=len, reverse=True)))
        self._mentioned = re.compile(os.fsencode(names))
        odd = {part for place in places for part in place.split("/") if re.search(r"[^\w.-]", part)}
        parts = [*map(re.escape, odd), *(re.escape(part.replace(" ", r"\ ")) for part in odd)]
        step = r"/(?:{})(?![\w.@+-])".format("|".join([*parts, r"[\w.@+-]+"]))
        spelt = rf'(?:~[\w-]*|"{_VARIABLE}"|{_VARIABLE}|(?<![/<]))(?:{step})+'
        self._spelt = re.compile(rf'(?=[~$"/])(?<![\w.~)}}-]){spelt}')
        self._pattern = re.compile(rf"{_START}(?:({names})(?![\w.-])|{spelt})")
        self._followed = cache(self._follow)

    def text(self, text: str) -> str:
        def moved(match: re.Match[str]) -> str:
            there = self._targets[match[1]] if match[1] else self._followed(match[0])
            rest = _REST.match(text, match.end(), match.end() + 1024)
            return there if there and self._moves(there + (rest[0] if rest else "")) else match[0]

        return self._pattern.sub(moved, text)

    def _moves(self, there: str) -> bool:
        return True

    def data(self, content: bytes) -> bytes:
        if b"\0" in content:
            return content
        text = content.decode(errors="surrogateescape")
        # Few files name the project, and these looks are far quicker than the whole pattern.
        if self._mentioned.search(content) or any(map(self._followed, self._spelt.findall(text))):
            return self.text(text).encode(errors="surrogateescape")
        return content

    def content(self, path: str, content: bytes) -> bytes:
        """A file for the copy. Source stays as it is, since `/app/login` may be a URL there."""
        is_program = is_source(path) and not path.endswith(_SCRIPTS)
        return content if is_program else self.data(content)

    def _follow(self, spelt: str) -> str | None:
        """The path in the copy, if this one leads into the project."""
        if sys.platform == "win32":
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
        with open(output, "rb") as lines, open(restored, "wb") as file:
            while line := lines.readline(MIB):
                for real, copy in self.places.items():
                    line = line.replace(os.fsencode(spell(copy)), os.fsencode(spell(real)))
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


def rewritten(text: str, rewriters: Sequence[PathRewriter]) -> str:
    return reduce(lambda moved, rewriter: rewriter.text(moved), rewriters, text)


def environment_for(
    rewriters: Sequence[PathRewriter], python_folder: Path, sources: Sequence[Path] = ()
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
    call = f"\ninstall({places!a}, {list(map(str, sources))!a})\n"
    (python_folder / "sitecustomize.py").write_text(hook + call, encoding="utf-8")
    env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(python_folder), env.get("PYTHONPATH")]))
    return env
