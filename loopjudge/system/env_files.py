"""The variables in a project's `.env` files."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from loopjudge.errors import InputError
from loopjudge.root import find_root, main_checkout
from loopjudge.system import files

# `.env`, `.env.local`, direnv's `.envrc`, Compose's `db.env` and Cloudflare's `.dev.vars`.
_NAME = re.compile(r"\.env(?:rc)?(?:[._-].+)?|.+\.env|\.dev\.vars")
# These are published, and hold placeholders.
_TEMPLATE = re.compile(r"example|sample|template|\.dist$")
# Far enough down for a monorepo's `apps/web/config/.env`.
_MAX_DEPTH = 3
_MAX_FOLDERS = 1000
_PASSED_OVER = ("node_modules", "vendor", "target", "venv", "__pycache__")


def read_variables(root: Path) -> Iterator[tuple[str, str]]:
    """Each name with its value. A file that cannot be read is passed over, as the tests must."""
    # A worktree's tests may load the main checkout's file, which git did not bring along.
    for project in filter(None, (os.path.abspath(root), main_checkout(root))):
        for path in (*_find_below(project), *_find_above(project)):
            with suppress(InputError):
                yield from _parse(files.read_text(Path(path), errors="surrogateescape") or "")


def _parse(text: str) -> Iterator[tuple[str, str]]:
    # Not `dotenv_values`, which logs each line that it cannot read, and keeps only a name's last
    # value. Most projects have no such file, and should not wait for the import.
    from dotenv.parser import parse_stream

    for binding in parse_stream(io.StringIO(text)):
        if binding.key and binding.value:
            yield binding.key, binding.value


def _find_below(root: str) -> Iterator[str]:
    level = [root]
    for _ in range(_MAX_DEPTH + 1):
        entries = [entry for folder in level[:_MAX_FOLDERS] for entry in _entries(folder)]
        yield from (entry.path for entry in entries if is_env_file(entry.name))
        level = [entry.path for entry in entries if _is_worth_entering(entry)]


def _find_above(root: str) -> Iterator[str]:
    """dotenv's loaders look upward too, so a package shares its repository's file."""
    top, folder = find_root(root, ".git") or root, root
    while folder != top:
        folder = os.path.dirname(folder)
        yield from (entry.path for entry in _entries(folder) if is_env_file(entry.name))


def _entries(folder: str) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        return list(entries)
    return []


def is_env_file(name: str) -> bool:
    return bool(_NAME.fullmatch(name)) and not _TEMPLATE.search(name)


def _is_worth_entering(entry: os.DirEntry[str]) -> bool:
    is_a_tools_own = entry.name.startswith(".") or entry.name in _PASSED_OVER
    return entry.is_dir(follow_symlinks=False) and not is_a_tools_own
