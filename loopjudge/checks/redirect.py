"""The `sitecustomize` of every Python that starts in a scratch copy or a git worktree.

An editable install imports from the real project wherever the tests are. This sends such imports
to the copy. It runs in the project's Python, which may be old and has no loopjudge.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder


def install(
    places: dict[str, str], sources: list[str], packages: dict[str, tuple[str, int]]
) -> None:
    def moved(path: str) -> str:
        reached = os.path.realpath(path) if os.path.isabs(path) else path
        if reached.startswith(tuple(places.values())):
            return path
        for real, copy in places.items():
            if (reached + os.sep).startswith(real + os.sep) and "site-packages" not in path:
                there = copy + reached[len(real) :]
                return there if os.path.exists(there) or os.path.exists(there + ".py") else path
        return path

    sys.path[:] = map(moved, sys.path)
    for name, module in list(sys.modules.items()):
        # How setuptools and the editables library map packages to folders.
        if name.startswith("__editable__"):
            _move_values(getattr(module, "MAPPING", {}), moved)
            _move_values(getattr(module, "NAMESPACES", {}), moved)
        elif name == "editables.redirector":
            _move_values(getattr(module.RedirectingFinder, "_redirections", {}), moved)
    _keep_pip_from_installing(places)
    _run_the_hidden_sitecustomize()
    # The setting that lets the tests import the source may be new, and so left out of the copy.
    sys.path += sources
    if packages:
        sys.meta_path.insert(0, _SourceFirst(packages, sources[:1]))


class _SourceFirst:
    """After a plain `pip install .` the tests import a copy of the source, which no probe edits."""

    def __init__(self, packages: dict[str, tuple[str, int]], roots: list[str]) -> None:
        """For each name, the folder that holds its source and the checksum of its first file."""
        self._packages = packages
        self._roots = tuple(os.path.join(os.path.realpath(root), "") for root in roots)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if path is not None or name not in self._packages:
            return None
        from zlib import crc32

        folder, checksum = self._packages[name]
        installed, ours = PathFinder.find_spec(name), PathFinder.find_spec(name, [folder])
        if not (installed and installed.origin and ours and installed.origin != ours.origin):
            return None
        if not self._may_be_a_copy(installed.origin):
            return None
        with open(installed.origin, "rb") as file:
            if crc32(file.read()) != checksum:
                return None  # Another project's, of the same name.
        # What the build made, such as `_version.py` or an extension, is only in the installed one.
        if ours.submodule_search_locations and installed.submodule_search_locations:
            ours.submodule_search_locations += installed.submodule_search_locations
        return ours

    def _may_be_a_copy(self, origin: str) -> bool:
        """Two services of one project may each have an `app`, with an empty `__init__.py`."""
        path = os.path.realpath(origin)
        is_source = path.startswith(self._roots) and "site-packages" not in path.split(os.sep)
        return os.path.isfile(path) and not is_source


def _move_values(mapping: dict[str, str | list[str]], moved: Callable[[str], str]) -> None:
    for key, value in mapping.items():
        mapping[key] = moved(value) if isinstance(value, str) else [moved(path) for path in value]


def _keep_pip_from_installing(places: dict[str, str]) -> None:
    """`pip install -e .` would leave the user's environment pointing at a folder that is gone."""
    words = getattr(sys, "orig_argv", sys.argv)[:3]
    names = [os.path.basename(word).lower().replace(".exe", "") for word in words]
    is_pip = any(name.rstrip("0123456789.") == "pip" for name in names)
    if is_pip and not sys.prefix.startswith(tuple(places.values())):
        # An environment that the tests have just made for themselves is theirs to fill.
        made = os.path.join(sys.prefix, "pyvenv.cfg")
        if not os.path.exists(made) or os.path.getmtime(made) < os.path.getmtime(__file__):
            os.environ["PIP_DRY_RUN"] = "1"


def _run_the_hidden_sitecustomize() -> None:
    from importlib.util import module_from_spec

    later = sys.path[sys.path.index(os.path.dirname(__file__)) + 1 :]
    spec = PathFinder.find_spec("sitecustomize", later)
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))
