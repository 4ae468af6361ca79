"""The targets of a Makefile or a justfile, if all that they call can start."""

import re
from collections.abc import Iterator

from loopjudge.loop.commands.propose import node
from loopjudge.loop.commands.propose.folder import Commands, Folder

_FILES = {"make": ("GNUmakefile", "Makefile", "makefile"), "just": ("justfile", "Justfile")}
_TARGET = re.compile(r"(?m)^([\w-]+)[ \t]*:(?!:?=)(.*)((?:\n(?:[ \t].*)?$)*)")
# Then a later step may find what is not there now. A script in another language is not read.
_SETS_UP = re.compile(r"\b(?:install|ci|sync|venv|activate|source|PATH)\b|#!")

_Targets = dict[str, tuple[list[str], str]]
"""Each with its prerequisites and its recipe."""


def propose(folder: Folder) -> Commands:
    for program, names in _FILES.items():
        text = folder.text(*names).replace("\r\n", "\n").replace("\\\n", " ")
        targets = {name: (needs.split(), recipe) for name, needs, recipe in _TARGET.findall(text)}
        sets_path = re.search(r"(?m)^(?:export )?PATH\b", text)
        usable = [
            f"{program} {name}"
            for name in ("test", "typecheck", "type-check")
            if name in targets and (sets_path or _can_run(folder, targets, name))
        ]
        if f"{program} test" in usable and folder.can_start(program):
            return Commands(usable[0], next(iter(usable[1:]), None))
    return Commands()


def _can_run(folder: Folder, targets: _Targets, name: str) -> bool:
    recipes = "\n".join(_recipes(targets, name, set()))
    if _SETS_UP.search(recipes):
        return True
    return all(_line_can_run(folder, line.strip().lstrip("@+")) for line in recipes.splitlines())


def _recipes(targets: _Targets, name: str, seen: set[str]) -> Iterator[str]:
    if name in targets and name not in seen:
        seen.add(name)
        needs, recipe = targets[name]
        for needed in needs:
            yield from _recipes(targets, needed, seen)
        yield recipe


def _line_can_run(folder: Folder, line: str) -> bool:
    """Only plain steps are read, such as `cd web && npm test`. Any other is taken to work."""
    if "||" in line:
        return True
    for step in map(str.strip, line.split("&&")):
        if not re.fullmatch(r"\w[\w.+-]*(?: [^;\"'$({]*)?", step):
            return True
        program, _, rest = step.partition(" ")
        if program == "cd":
            folder = Folder(folder.root, folder.path / rest)
        elif not folder.can_start(program):
            return program in node.SHELL_BUILTINS
        elif (script := node.CALLS_A_SCRIPT.match(step)) and node.is_useless(folder, script[1]):
            return False
    return True
