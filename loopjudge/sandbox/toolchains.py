"""What particular toolchains need in a sandbox."""

import os
import posixpath
import re
import sys
import zlib
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal

from loopjudge.checks.run import PYTEST_GOES_ON
from loopjudge.project.classify.protected import is_protected_by_default
from loopjudge.system.files import read_bytes
from loopjudge.system.process import run_captured

_ASKING_SECONDS = 30
_PYTEST_SETTINGS = ("pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg")
# To explain failures it rewrites each edited test file, and parses files anew at each one.
# Under `python -O` only rewritten assertions run, so its warning of that must end the run.
_PYTEST_IS_TERSE = "--assert=plain --tb=native -W 'error:ASSERTIONS ARE NOT EXECUTED'"
_ASKS_FOR_COVERAGE = re.compile(rb"(?m)^[^#\n]*--cov\b")
_BAILS = re.compile(
    rb"-(?:-exitfirst|-maxfail|-bail|-?fail-?fast)\b"
    rb"|(?:pytest|addopts)\b[^\n&|;]*[\s\"']-[qvs]*x|unittest\b[^\n&|;]* -f\b"
)


# How many of the tests are run. A terse run may not say why one failed.
Extent = Literal["whole", "some", "some, tersely"]


def environment(
    env: Mapping[str, str], project: Path, command: str, extent: Extent
) -> dict[str, str]:
    """For every kind of sandbox."""
    spares_coverage = extent != "whole" and _has_pytest_cov(project, command)
    # Unless it is verbose, pytest does not say which tests it skipped.
    pytest = f"{PYTEST_GOES_ON} -o verbosity_test_cases=1{' --no-cov' * spares_coverage}"
    pytest += f" {_PYTEST_IS_TERSE}" * (extent == "some, tersely")
    return {
        "PYTEST_ADDOPTS": _with(env, "PYTEST_ADDOPTS", pytest),
        # Go would answer with the result of the run in the project, and vet our edits.
        "GOFLAGS": _with(env, "GOFLAGS", "-count=1 -vet=off"),
        # uv and pnpm would install anew when they see an older manifest or another path.
        "UV_NO_SYNC": "1",
        "npm_config_verify_deps_before_run": "false",
        "pnpm_config_verify_deps_before_run": "false",
    }


def _has_pytest_cov(project: Path, command: str) -> bool:
    """Measuring can double the time of a run. Without the plugin, `--no-cov` would be an error."""
    return any(map(_ASKS_FOR_COVERAGE.search, _options(project, [command], _PYTEST_SETTINGS)))


def stops_at_a_failure(project: Path, commands: list[str]) -> bool:
    options = _options(project, commands, (*_PYTEST_SETTINGS, "package.json"))
    return any(map(_BAILS.search, options))


def _options(project: Path, commands: list[str], settings: Collection[str]) -> list[bytes]:
    paths = filter(Path.is_file, map(project.joinpath, settings))
    return [*map(os.fsencode, commands), *(read_bytes(path) or b"" for path in paths)]


def environment_in_copy(env: Mapping[str, str], root: Path, temporary: Path) -> dict[str, str]:
    moved = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(temporary))
    moved |= {"PWD": str(root), "PYTHONDONTWRITEBYTECODE": "1"}
    # Java ignores TMPDIR.
    moved["JAVA_TOOL_OPTIONS"] = _with(env, "JAVA_TOOL_OPTIONS", f'-Djava.io.tmpdir="{temporary}"')
    if "CARGO_TARGET_DIR" in env:
        moved["CARGO_TARGET_DIR"] = str(root / "target")
    return moved


def poetry_environment(project: Path, files: Collection[str]) -> dict[str, str]:
    """Poetry names its environment after the project's path, but uses one that is active."""
    is_outside = not (project / ".venv").exists() and "VIRTUAL_ENV" not in os.environ
    if not is_outside or not ("poetry.lock" in files or (project / "poetry.lock").exists()):
        return {}
    words = ["poetry", "env", "info", "--path"]
    done = run_captured(words, cwd=project, timeout_seconds=_ASKING_SECONDS)
    return {} if done.exit_code else {"VIRTUAL_ENV": os.fsdecode(done.stdout).strip()}


def python_packages(
    project: Path, files: Collection[str], root: Path
) -> dict[str, tuple[str, int]]:
    """What `pip install .` may have copied: by name, its folder under `root` and a checksum."""
    packages = {}
    # The last of a name wins. `pip install .` leaves a deeper copy in `build/lib`.
    for path in sorted(files, key=lambda path: -path.count("/")):
        if path.endswith("/__init__.py"):
            folder, name = posixpath.split(posixpath.dirname(path))
            is_top = posixpath.join(folder, "__init__.py") not in files or not folder
        elif path.endswith(".py"):
            folder, name = posixpath.split(path.removesuffix(".py"))
            is_top = folder in ("", "src")
        else:
            continue
        if is_top and not is_protected_by_default(path):
            with suppress(OSError):
                packages[name] = (str(root / folder), zlib.crc32((project / path).read_bytes()))
    return packages


def build_caches() -> list[str]:
    """The caches without which a toolchain refuses to run. A copy may write to these."""
    home = Path(os.path.expanduser("~"))
    caches = Path(os.environ.get("XDG_CACHE_HOME") or home / ".cache")
    go_caches = home / "Library/Caches" if sys.platform == "darwin" else caches
    gradle = Path(os.environ.get("GRADLE_USER_HOME") or home / ".gradle")
    folders = [
        os.environ.get("GOCACHE") or go_caches / "go-build",
        os.environ.get("UV_CACHE_DIR") or caches / "uv",
        *(gradle / name for name in ("caches", "daemon", "native", "wrapper", "workers", ".tmp")),
    ]
    return [os.path.realpath(folder) for folder in folders if os.path.isabs(folder)]


def _with(env: Mapping[str, str], name: str, option: str) -> str:
    return f"{env.get(name, '')} {option}".strip()
