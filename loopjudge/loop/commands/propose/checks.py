"""Each suite of a project, with its type check or else its build."""

import os
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from loopjudge.loop.commands.propose import node, others, python, task_runner
from loopjudge.loop.commands.propose.folder import Commands, Folder
from loopjudge.text import numbered

_TOOLCHAINS: dict[str, Callable[[Folder], Commands]] = {
    "node": node.propose,
    "python": python.propose,
    "jvm": others.jvm,
    "cargo": others.cargo,
    "go": others.go,
    "other": others.by_file,
}
# The command for a Go module does not enter another module, and each Python project has its own.
_COVERS_SUBFOLDERS = ("node", "jvm", "cargo", "other")
_MANIFESTS = (
    *("package.json", "pyproject.toml", "setup.py", "requirements*.txt", "manage.py"),
    *("go.mod", "Cargo.toml", "pom.xml", "build.gradle*", "mix.exs", "Gemfile", "composer.json"),
)
_PARTS = ("*", "apps/*", "packages/*", "services/*", "libs/*", "crates/*")
_NOT_PARTS = {
    *("node_modules", "vendor", "third_party", "venv", "build", "dist", "target"),
    *("doc", "docs", "example", "examples", "demo", "template", "templates"),
    *("test", "tests", "fixtures", "benchmarks"),
}


class _Part(NamedTuple):
    toolchain: str
    folder: str
    """From the project's root, which is the empty string."""
    commands: Commands


def propose_checks(root: Path) -> dict[str, str]:
    """`[checks]`, with `test` first. Empty if no suite could start."""
    parts = list(_parts(root))
    suites = [part for part in parts if part.commands.test]
    # Browser tests are proposed only if there are no others, since the application may be down.
    suites = [part for part in suites if not part.commands.needs_app] or suites
    if not suites:
        return {}
    named = [("test", _in_folder(suites[0], suites[0].commands.test))]
    named += [(_name(part), _in_folder(part, part.commands.test)) for part in suites[1:]]
    typed = [part for part in parts if part.commands.types]
    for part in typed:
        name = "build" if str(part.commands.types).endswith(" build") else "types"
        if len(typed) > 1:
            name = f"{_name(part)}-{name}"
        named.append((name, _in_folder(part, part.commands.types)))
    names = numbered((name for name, _ in named), "{}-{}")
    return dict(zip(names, (command for _, command in named), strict=True))


def _parts(root: Path) -> Iterator[_Part]:
    top = Folder(root, root)
    own_way = task_runner.propose(top)
    at_top = {toolchain: propose(top) for toolchain, propose in _TOOLCHAINS.items()}
    parts = [_Part(toolchain, "", commands) for toolchain, commands in at_top.items()]
    for folder in _subfolders(root):
        name = folder.path.relative_to(root).as_posix()
        for toolchain, propose in _TOOLCHAINS.items():
            commands = propose(folder)
            if toolchain in _COVERS_SUBFOLDERS:
                commands = _without(commands, at_top[toolchain])
            parts.append(_Part(toolchain, name, commands))

    if own_way.test:
        # `make test` is taken to run every suite, but the type checks may be elsewhere.
        yield _Part("task", "", own_way)
        yield from (part._replace(commands=_without(part.commands, own_way)) for part in parts)
        return
    yield from parts
    if not any(part.commands.test for part in parts):
        yield _Part("script", "", others.last_resort(top))


def _without(commands: Commands, covering: Commands) -> Commands:
    """What is left to run, once the other commands have."""
    if covering.test and not covering.needs_app:
        commands = commands._replace(test=None)
    return commands._replace(types=None) if covering.types else commands


def _subfolders(root: Path) -> Iterator[Folder]:
    for path in sorted(path for pattern in _PARTS for path in root.glob(pattern)):
        folder = Folder(root, path)
        is_ours = not (path.name.startswith(".") or path.name in _NOT_PARTS or path.is_symlink())
        if is_ours and path.is_dir() and folder.has(*_MANIFESTS):
            yield folder


def _name(part: _Part) -> str:
    return part.folder.rpartition("/")[2] or part.toolchain


def _in_folder(part: _Part, command: str | None) -> str:
    if not part.folder:
        return str(command)
    folder = f'"{part.folder}"' if os.name == "nt" else shlex.quote(part.folder)
    return f"cd {folder} && {command}"
