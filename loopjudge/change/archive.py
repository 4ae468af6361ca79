"""The baseline's files: a list, and the content that git might not give back, in one archive."""

import json
import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import IO

from loopjudge.change.baseline import Baseline
from loopjudge.errors import InputError
from loopjudge.project.classify.generated import is_source
from loopjudge.project.edits import Version, large_version
from loopjudge.project.tree.blobs import LINK, SUBMODULE
from loopjudge.project.tree.listing import Files, without
from loopjudge.root import WORK, find_root, main_checkout
from loopjudge.system import git
from loopjudge.system.files import (
    MAX_DOCUMENT_BYTES,
    MIB,
    OWNER_ONLY,
    open_regular,
    read_bytes,
    replacing,
)

_LIST = "files.json"
# Other files are kept, source first, to show and examine what changed in them.
_OTHER_FILE_BYTES = MIB // 2
_OTHER_TOTAL_BYTES = 64 * MIB
# Committed tests and source are kept too, since `git gc` drops what an amended commit held.
_COMMITTED_TOTAL_BYTES = 32 * MIB
_FILE_COST_BYTES = 8192
_DAMAGED = (OSError, KeyError, ValueError, EOFError, zipfile.BadZipFile, zlib.error)


def archive_path(root: Path, key: str) -> Path:
    return root / WORK / "baselines" / f"{key}.zip"


def find_archive(root: Path, key: str) -> Path:
    """A run that was followed into a worktree has its archive in the main checkout."""
    own, main = archive_path(root, key), main_checkout(root)
    return archive_path(Path(main), key) if main and not own.exists() else own


def read_now(root: Path, path: str, limit_bytes: int = MAX_DOCUMENT_BYTES) -> bytes | None:
    """A file's content or a link's target; None if it cannot be had."""
    with suppress(OSError, InputError):
        if os.path.islink(root / path):
            return os.fsencode(os.readlink(root / path))
        return read_bytes(root / path, limit_bytes)
    return None


def as_text(content: bytes | None) -> str:
    """Text that encodes back to the same bytes."""
    return (content or b"").decode(errors="surrogateescape")


def write_archive(root: Path, key: str, files: Files, is_needed: Callable[[str], bool]) -> None:
    committed = {entry[7:] for entry in (git.committed_files(root, "HEAD") or {}).values()}
    needed = set(filter(is_needed, files))
    other_bytes, committed_bytes = _OTHER_TOTAL_BYTES, _COMMITTED_TOTAL_BYTES if needed else 0
    kept = set()
    with (
        replacing(archive_path(root, key), at_most=OWNER_ONLY) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr(_LIST, json.dumps(files))
        for path in sorted(files, key=lambda path: (path not in needed, not is_source(path))):
            blob_id, content = files[path][7:], None
            if blob_id in kept:
                continue
            if blob_id in committed:
                if committed_bytes > 0 and (path in needed or is_source(path)):
                    content = read_now(root, path, _OTHER_FILE_BYTES)
                    committed_bytes -= len(content or b"") + _FILE_COST_BYTES
            elif path in needed:
                content = read_now(root, path)
                if content is None and _stream(root / path, archive, blob_id):
                    kept.add(blob_id)
            elif other_bytes > 0:
                content = read_now(root, path, _OTHER_FILE_BYTES)
                content = None if content and b"\0" in content else content
                other_bytes -= len(content or b"")
            if content is not None:
                archive.writestr(blob_id, content)
                kept.add(blob_id)


def derive_archive(
    root: Path, old: Baseline, key: str, files: Files, contents: dict[str, bytes]
) -> None:
    """Store a list that commits have changed. It keeps what the old archive held of its files."""
    old_path = find_archive(root, old.key)
    path = old_path.with_name(f"{key}.zip")
    with (
        replacing(path, at_most=OWNER_ONLY) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr(_LIST, json.dumps(files))
        for blob_id, content in contents.items():
            archive.writestr(blob_id, content)
        wanted = {entry[7:] for entry in files.values()} - contents.keys()
        # A baseline that is a commit has no archive.
        with suppress(*_DAMAGED), zipfile.ZipFile(old_path) as kept:
            for blob_id in wanted.intersection(kept.namelist()):
                with (
                    kept.open(blob_id) as source,
                    archive.open(blob_id, "w", force_zip64=True) as to,
                ):
                    shutil.copyfileobj(source, to, MIB)
    # An archive's time says when the run began.
    with suppress(OSError):
        began = old_path.stat().st_mtime if old.source == "start" else old.origin and old.origin.at
        os.utime(path, (began, began) if began else None)


def _stream(path: Path, archive: zipfile.ZipFile, name: str) -> bool:
    with suppress(InputError):
        if source := open_regular(path, None):
            with source, archive.open(name, "w", force_zip64=True) as target:
                shutil.copyfileobj(source, target, MIB)
            return True
    return False


class BaselineFiles:
    """The project as it was."""

    def __init__(self, root: Path, files: Files, archive: zipfile.ZipFile | None) -> None:
        self.files = files
        self._root = root
        self._archive = archive
        self.read = lru_cache(maxsize=256)(self._read)

    def version(self, path: str) -> Version | None:
        """The file, of any size; None if it was not kept."""
        mode = self.files[path][:6]
        if (content := self.read(path)) is not None:
            return Version(mode, content)
        if (file := self._open(path)) is None:
            return None
        file.close()
        return large_version(mode, partial(self._write, path))

    def _read(self, path: str) -> bytes | None:
        """A file's content or a link's target; None if it was not there, not kept, or is large."""
        if path in self.files and (file := self._open(path)):
            with suppress(*_DAMAGED), file:
                content = file.read(MAX_DOCUMENT_BYTES + 1)
                return content if len(content) <= MAX_DOCUMENT_BYTES else None
        return None

    def _write(self, path: str, target: IO[bytes]) -> None:
        with suppress(*_DAMAGED):
            if file := self._open(path):
                with file:
                    shutil.copyfileobj(file, target, MIB)
                return
        raise OSError(f"the old {path} cannot be read")

    def _open(self, path: str) -> IO[bytes] | None:
        mode, blob_id = self.files[path].split()
        if self._archive:
            with suppress(*_DAMAGED):
                return self._archive.open(blob_id)
        # A submodule's file is in the submodule's repository.
        full = self._real_root / path
        top = find_root(str(full.parent), ".git") or self._real_root
        name = None if mode == LINK else full.relative_to(top).as_posix()
        file = tempfile.TemporaryFile()  # noqa: SIM115
        if git.copy_blob(top, blob_id, name, file):
            file.seek(0)
            return file
        file.close()
        return None

    @cached_property
    def _real_root(self) -> Path:
        return Path(os.path.realpath(self._root))


def at_commit(root: Path, commit: str, today: Files, generated: list[str]) -> BaselineFiles | None:
    """None if the commit holds nothing of this project."""
    files = _committed(root, commit, today, "")
    return BaselineFiles(root, without(files, generated), None) if files else None


def _committed(folder: Path, commit: str, today: Files, prefix: str) -> Files | None:
    """The commit's files, with those of each submodule that is checked out."""
    committed = git.committed_files(folder, commit)
    if committed is None:
        return None
    files = {}
    for path, entry in committed.items():
        if not entry.startswith(SUBMODULE):
            files[prefix + path] = entry
        elif os.path.exists(folder / path / ".git"):
            inner = f"{prefix}{path}/"
            held = _committed(folder / path, entry[7:], today, inner)
            # Where its commit is gone, any of today's files may have changed, and none is kept.
            unknown = (name for name in today if name.startswith(inner))
            files |= {name: f"{today[name][:6]} lost" for name in unknown} if held is None else held
    return files


@contextmanager
def open_past(root: Path, baseline: Baseline, today: Files) -> Iterator[BaselineFiles | None]:
    """None if the baseline's files are lost."""
    # Not today's list: a fixture that was removed for the tests to write anew is no product.
    generated = baseline.seen.generated
    if baseline.source == "head":
        yield at_commit(root, baseline.key, today, generated)
        return
    with ExitStack() as stack:
        past = None
        path = find_archive(root, baseline.key)
        if path.is_file():
            with suppress(*_DAMAGED):
                archive = stack.enter_context(zipfile.ZipFile(path))
                past = BaselineFiles(
                    root, without(json.loads(archive.read(_LIST)), generated), archive
                )
        yield past
