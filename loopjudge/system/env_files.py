"""The variables in a project's `.env` files."""

import io
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from loopjudge.errors import InputError
from loopjudge.root import find_root, main_checkout
from loopjudge.system import files

# `.env`, `.env.local`, direnv's `.envrc`, Compose's `db.env` and Cloudflare's `.dev.vars`.
_NAME = re.compile(r"\.env(?:rc)?(?:[._-].+)?|.+\.env|\.dev\.vars(?:\..+)?")
# These are published, and hold placeholders.
_TEMPLATE = re.compile(r"example|sample|template|\.dist$")
# Ruby's and Compose's `NAME: value`, cmd's `set NAME=value`, and a quote that is never closed.
_OTHER_DIALECT = re.compile(r"""(\w+) *[=:] *["']?([^\s"']+)""")
_MAX_FOLDERS = 2000
_PASSED_OVER = ("node_modules", "vendor", "target", "venv", "site-packages", "__pycache__")
# Other hidden folders are tools' own, and can be huge.
_HIDDEN_WITH_SETTINGS = (".config", ".devcontainer", ".docker", ".vercel")
# A younger folder could change again within one tick of a coarse file-system clock.
_AT_REST_NS = 2_000_000_000


class _Listing(NamedTuple):
    env_files: list[str]
    folders: list[str]


def read_variables(root: Path) -> Iterator[tuple[str, str]]:
    """Each name with its value. A file that cannot be read is passed over, as the tests must."""
    # A worktree's tests may load the main checkout's file, which git did not bring along.
    for project in filter(None, (os.path.abspath(root), main_checkout(root))):
        for path in (*_find_below(project), *_find_above(project)):
            with suppress(InputError):
                yield from _parse(files.read_text(Path(path), errors="surrogateescape") or "")


@lru_cache(maxsize=64)
def _parse(text: str) -> list[tuple[str, str]]:
    # Not `dotenv_values`, which logs each line that it cannot read, and keeps only a name's last
    # value. Most projects have no such file, and should not wait for the import.
    from dotenv.parser import parse_stream

    variables = []
    for binding in parse_stream(io.StringIO(text)):
        if binding.key and binding.value:
            variables.append((binding.key, binding.value.strip("`")))
        elif binding.error:
            variables += _OTHER_DIALECT.findall(binding.original.string)
    return variables


def _find_below(root: str) -> Iterator[str]:
    """The nearest folders first."""
    folders = [root]
    for folder in islice(folders, _MAX_FOLDERS):
        listing = _read_folder(folder)
        yield from listing.env_files
        folders += listing.folders


def _find_above(root: str) -> Iterator[str]:
    """dotenv's loaders look upward too, so a package shares its repository's file."""
    top, folder = find_root(root, ".git") or root, root
    while folder != top:
        folder = os.path.dirname(folder)
        yield from _read_folder(folder).env_files


def _read_folder(folder: str) -> _Listing:
    """A folder is listed again only when it has changed: a check may write an `.env` file."""
    try:
        status = os.stat(folder)
        changed_ns = max(status.st_mtime_ns, status.st_ctime_ns)
        is_at_rest = changed_ns < time.time_ns() - _AT_REST_NS
        return _list_once(folder, changed_ns) if is_at_rest else _list(folder)
    except OSError:
        return _Listing([], [])


@lru_cache(maxsize=4 * _MAX_FOLDERS)
def _list_once(folder: str, changed_ns: int) -> _Listing:
    return _list(folder)


def _list(folder: str) -> _Listing:
    listing = _Listing([], [])
    with os.scandir(folder) as entries:
        for entry in entries:
            name = entry.name
            if entry.is_dir(follow_symlinks=False):
                if name in _HIDDEN_WITH_SETTINGS or not (name[0] == "." or name in _PASSED_OVER):
                    listing.folders.append(entry.path)
            elif (".env" in name or ".vars" in name) and is_env_file(name):
                listing.env_files.append(entry.path)
    return listing


def is_env_file(name: str) -> bool:
    return bool(_NAME.fullmatch(name)) and not _TEMPLATE.search(name)
