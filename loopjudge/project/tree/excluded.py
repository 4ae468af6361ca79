"""What lies in a project's folder without being its code."""

from collections.abc import Collection

from loopjudge.root import FOLDER

# Made again by whichever tool wants them.
CACHES = frozenset(
    {
        ".cache",
        ".dart_tool",
        ".eggs",
        ".gradle",
        ".hypothesis",
        ".import_linter_cache",
        ".ipynb_checkpoints",
        ".mypy_cache",
        ".next",
        ".nox",
        ".nyc_output",
        ".parcel-cache",
        ".phpunit.cache",
        ".pytest_cache",
        ".ruff_cache",
        ".tox",
        ".turbo",
        ".vite",
        ".vite-temp",
        ".vitest",
        ".zig-cache",
        "__pycache__",
        "htmlcov",
    }
)
VERSION_CONTROL = frozenset({".git", ".hg", ".jj", ".svn"})
FOLDERS = (
    CACHES
    | VERSION_CONTROL
    | {FOLDER, ".bober", ".claude", ".codex", ".cursor", ".director-mode", ".gemini", ".grok"}
    | {".idea", ".vs", ".vscode", ".worktrees"}
    | {".direnv", ".pixi", ".venv", "node_modules"}
)
# A folder that holds one of these is a virtual environment or a cache, whatever its name.
MARKERS = frozenset({"pyvenv.cfg", "CACHEDIR.TAG"})

_NAMES = frozenset(
    {
        ".DS_Store",
        ".coverage",
        ".eslintcache",
        ".git",
        ".phpunit.result.cache",
        ".rspec_status",
        ".testmondata",
        "Thumbs.db",
        "nohup.out",
    }
)
_REPORTS = frozenset({"coverage.out", "coverage.xml", "junit.xml", "lcov.info"})
_FIXTURE_FOLDERS = frozenset({"fixtures", "__fixtures__", "testdata", "snapshots", "golden"})
_SUFFIXES = frozenset({"gcda", "gcno", "profraw", "pyc", "pyo", "swp", "tsbuildinfo"})
_PREFIXES = (".coverage.", ".loopjudge-", ".aider.", ".#")


class NotCode:
    """Tools' files, and those that `generated` names: `file`, `folder/` or `folder/*.suffix`."""

    def __init__(self, generated: Collection[str] = ()) -> None:
        self._generated = frozenset(generated)
        self._folders = {"": False}

    def has_folder(self, folder: str) -> bool:
        known = self._folders.get(folder)
        if known is None:
            parent, _, name = folder.rpartition("/")
            known = self._folders[folder] = (
                name in FOLDERS
                or name.endswith(".egg-info")
                or folder + "/" in self._generated
                or self.has_folder(parent)
            )
        return known

    def among(self, paths: Collection[str]) -> set[str]:
        """Those of the files that are not code."""
        found = {path for path in self._generated if path in paths}
        kinds = tuple(entry.split("*", 1) for entry in self._generated if "*." in entry)
        marked = []
        # One flat loop: it runs over every file, for every decision.
        for path in paths:
            folder, _, name = path.rpartition("/")
            if (
                (self._folders.get(folder, True) and self.has_folder(folder))
                or name in _NAMES
                or (name in _REPORTS and _FIXTURE_FOLDERS.isdisjoint(folder.split("/")))
                or name.rpartition(".")[2] in _SUFFIXES
                # Logs at the top are where commands' output is sent, the watcher's included.
                or (not folder and name.endswith(".log") and not name.startswith("expected"))
                or (name[0] == "." and name.startswith(_PREFIXES))
            ):
                found.add(path)
            elif name in MARKERS and folder:
                marked.append(folder + "/")
        if prefixes := tuple(marked):
            found.update(path for path in paths if path.startswith(prefixes))
        for start, end in kinds:
            alike = (path for path in paths if path.endswith(end) and path.startswith(start))
            found.update(path for path in alike if "/" not in path[len(start) :])
        return found
