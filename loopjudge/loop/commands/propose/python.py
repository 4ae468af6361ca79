"""pytest, unittest or Django's runner, and mypy, under the project's own interpreter."""

import os
import re
from pathlib import Path

from loopjudge.loop.commands.propose.folder import Commands, Folder, read

_SETTINGS = ("pyproject.toml", "setup.cfg", "tox.ini", "requirements*.txt")
_TESTS = ("test_*.py", "*_test.py", "test*/test_*.py", "test*/*/test_*.py", "*/tests/*.py")
_MANAGERS = {"uv.lock": "uv", "poetry.lock": "poetry"}
_MAX_TESTS_READ = 50


def propose(folder: Folder) -> Commands:
    return Commands(_test(folder), _mypy(folder))


def _test(folder: Folder) -> str | None:
    names_pytest = "pytest" in folder.text(*_SETTINGS) or folder.has("pytest.ini", "conftest.py")
    python = _own_python(folder) or next(filter(folder.can_start, ("python", "python3")), None)
    if folder.has("manage.py") and not names_pytest:
        return python and f"{python} manage.py test"
    tests = _test_files(folder)
    if not (names_pytest or tests):
        return None
    if pytest := _tool(folder, "pytest"):
        return pytest
    if python and not names_pytest and _are_for_unittest(tests):
        return _unittest(folder, python, tests)
    return None


def _test_files(folder: Folder) -> list[Path]:
    """Without those of a project further down, which has a command of its own."""
    found = []
    for path in (path for pattern in _TESTS for path in folder.path.glob(pattern)):
        top = Folder(folder.root, folder.path / path.relative_to(folder.path).parts[0])
        is_a_project = top.path != path and top.has("pyproject.toml", "setup.py", "manage.py")
        if "test" in path.name and not is_a_project:
            found.append(path)
    return found


def _are_for_unittest(tests: list[Path]) -> bool:
    """unittest would pass over a plain `def test_...` in silence."""
    texts = [read(path) for path in tests[:_MAX_TESTS_READ]]
    for_pytest = re.compile(r"(?m)^(?:(?:async )?def test|(?:import|from) pytest\b)")
    return any("unittest" in text for text in texts) and not any(map(for_pytest.search, texts))


def _unittest(folder: Folder, python: str, tests: list[Path]) -> str:
    command, first = f"{python} -m unittest", tests[0]
    # Discovery does not enter a folder that is no package.
    if first.parent != folder.path and not (first.parent / "__init__.py").exists():
        command += f" discover -s {first.parent.relative_to(folder.path).as_posix()}"
    elif not first.name.startswith("test"):
        command += ' discover -p "*_test.py"'
    return command


def _mypy(folder: Folder) -> str | None:
    settings = folder.text("pyproject.toml", "setup.cfg", "mypy.ini", ".mypy.ini")
    section = re.search(r"(?ms)^\[(?:tool\.)?mypy\](.*?)(?=^\[|\Z)", settings)
    mypy = section and _tool(folder, "mypy")
    if not (section and mypy):
        return None
    if re.search(r"(?m)^(?:files|packages|modules)\s*=", section[1]):
        return mypy
    # The project may hold only a part of its code to mypy, as in `mypy app`.
    own = re.search(r"(?m)^\s*mypy ([\w./ -]+)$", folder.text("Makefile", "scripts/*.sh"))
    return f"{mypy} {own[1].strip() if own else '.'}"


def _tool(folder: Folder, name: str) -> str | None:
    """The command for pytest or mypy, if it is installed where the project's packages are."""
    python = _own_python(folder)
    if python is None:
        return name if folder.can_start(name) else None
    if environment := _environment(folder):
        sites = ("lib/*/site-packages", "Lib/site-packages")
        is_installed = environment.has(*(f"{site}/{name}" for site in sites))
        # Such an environment sees the system's packages too.
        is_open = "include-system-site-packages = true" in environment.text("pyvenv.cfg")
        is_installed = is_installed or (is_open and folder.can_start(name))
    else:
        is_installed = any(f'"{name}"' in up.text(*_MANAGERS) for up in folder.upward())
    return f"{python} -m {name}" if is_installed else None


def _environment(folder: Folder) -> Folder | None:
    for up in folder.upward():
        for name in (".venv", "venv"):
            if up.has(f"{name}/bin/python", f"{name}/Scripts/python.exe"):
                return Folder(folder.root, up.path / name)
    return None


def _own_python(folder: Folder) -> str | None:
    """The project's own Python, which a hook would not find on PATH."""
    if environment := _environment(folder):
        program = "bin/python" if environment.has("bin/python") else "Scripts/python.exe"
        return os.path.relpath(environment.path / program, folder.path)
    for up in folder.upward():
        for lock, manager in _MANAGERS.items():
            if up.has(lock) and folder.can_start(manager):
                return f"{manager} run python"
    return None
