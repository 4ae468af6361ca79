"""Reading files within limits, and writing them whole or not at all."""

import json
import os
import shutil
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from loopjudge.errors import InputError, LoopjudgeError

MIB = 1024 * 1024
MAX_DOCUMENT_BYTES = 8 * MIB
MAX_LOG_BYTES = 2048 * MIB
# For whatever holds the content of the project's files, which may be private themselves.
OWNER_ONLY = 0o600

_ANY_MODE = 0o7777
# It must match no pattern by which other tools look for reports.
_DRAFT = ".loopjudge-{}.tmp"
_BINARY = getattr(os, "O_BINARY", 0)
# Without this flag, opening a FIFO waits for the other end.
_NO_WAIT = getattr(os, "O_NONBLOCK", 0)
# A byte that is not valid in the file's encoding reads as `\xe9`. With "replace", two tests or
# criteria whose names differ only in such bytes would become one.
SHOW_BYTES = "backslashreplace"


def open_regular(path: Path, limit_bytes: int | None = MAX_DOCUMENT_BYTES) -> BinaryIO | None:
    """The file, open for reading, or None if it is absent. Never waits on a FIFO."""
    try:
        descriptor = os.open(path, os.O_RDONLY | _NO_WAIT | _BINARY)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    try:
        _require_regular(path, os.fstat(descriptor), limit_bytes)
    except InputError:
        os.close(descriptor)
        raise
    return os.fdopen(descriptor, "rb")


def _require_regular(path: Path, status: os.stat_result, limit_bytes: int | None = None) -> None:
    if stat.S_ISDIR(status.st_mode):
        raise InputError(f"{path}: is a folder, where a file should be")
    if not stat.S_ISREG(status.st_mode):
        raise InputError(f"{path}: is a FIFO or a device, where a regular file should be")
    if limit_bytes is not None and status.st_size > limit_bytes:
        size = limit_bytes // MIB
        limit = f"{size // 1024} GiB" if size >= 1024 else f"{size} MiB"
        raise InputError(f"{path}: is larger than the limit of {limit}")


def read_bytes(path: Path, limit_bytes: int | None = MAX_DOCUMENT_BYTES) -> bytes | None:
    """The file's content, or None if it is absent."""
    file = open_regular(path, limit_bytes)
    if file is None:
        return None
    with file:
        return file.read()


def read_text(path: Path, errors: str = SHOW_BYTES) -> str | None:
    """The file's text, with its line ends as they are, or None if it is absent."""
    data = read_bytes(path)
    return None if data is None else decode(data, errors)


def decode(data: bytes, errors: str = SHOW_BYTES) -> str:
    """From UTF-8, with or without a byte order mark, or from the UTF-16 that PowerShell saves."""
    return data.decode(json.detect_encoding(data), errors)


class Editable(NamedTuple):
    """A file's text, and the encoding in which to save it again."""

    text: str
    encoding: str

    def encode(self, text: str) -> bytes:
        # Half a surrogate pair, which a cut-off emoji leaves, is written as JSON escapes it.
        return text.encode(self.encoding, "backslashreplace")


def read_editable(path: Path) -> Editable:
    """An absent file is empty. One that could not be saved again without loss is refused."""
    data = read_bytes(path) or b""
    encoding = json.detect_encoding(data)
    try:
        return Editable(data.decode(encoding), encoding)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}: line {line}: has a byte that is not valid {error.encoding.upper()}, "
            "so it cannot be edited; save the file as UTF-8"
        ) from None


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Make the file's folder, and name the file in whatever goes wrong while it is written."""
    try:
        if not path.parent.is_dir():
            path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except FileExistsError as error:
        raise LoopjudgeError(f"{error.filename}: is a file, where a folder should be") from None
    except OSError as error:
        raise LoopjudgeError(f"{path}: cannot be written: {error.strerror}") from None


@contextmanager
def replacing(path: Path, *, flush: bool = True, at_most: int = _ANY_MODE) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole.

    Links are kept, and so are the permissions that are among `at_most`.
    """
    with writing(path):
        target = Path(os.path.realpath(path)) if path.is_symlink() else path
        # Not a Path: pathlib interns each name, and Python 3.12 keeps those forever.
        draft = os.path.join(os.path.dirname(target), _DRAFT.format(os.urandom(6).hex()))
        try:
            with open(draft, "xb", opener=partial(os.open, mode=0o666 & at_most)) as file:
                with suppress(FileNotFoundError):
                    status = os.stat(target)
                    _require_regular(path, status)
                    os.chmod(draft, stat.S_IMODE(status.st_mode) & at_most)
                yield file
                if flush:
                    file.flush()
                    os.fsync(file.fileno())
            _replace(draft, target)
        except BaseException:
            with suppress(OSError):
                os.unlink(draft)
            raise


def _replace(draft: str, target: Path) -> None:
    if sys.platform == "win32":
        # Windows refuses while a reader has the target open.
        for _ in range(50):
            with suppress(PermissionError):
                return os.replace(draft, target)
            time.sleep(0.02)
    return os.replace(draft, target)


@contextmanager
def freeing_later(*paths: Path) -> Iterator[None]:
    """Keep these files open, so that replacing one does not wait while its blocks are freed."""
    with ExitStack() as held:
        # Windows cannot replace a file that is open.
        for path in paths if sys.platform != "win32" else ():
            with suppress(OSError):
                held.callback(os.close, os.open(path, os.O_RDONLY | _NO_WAIT))
        yield


def write_atomic(
    path: Path, content: bytes | str, *, flush: bool = True, at_most: int = _ANY_MODE
) -> None:
    """Replace the file whole. Text is saved as UTF-8 with its line ends as they are."""
    with replacing(path, flush=flush, at_most=at_most) as file:
        file.write(content if isinstance(content, bytes) else content.encode(errors="replace"))


def copy_atomic(source: Path, path: Path) -> None:
    """Nobody can read the copy who cannot read the source."""
    with writing(path):
        allowed = stat.S_IMODE(source.stat().st_mode) | OWNER_ONLY
    with replacing(path, flush=False, at_most=allowed) as target, source.open("rb") as content:
        shutil.copyfileobj(content, target)


def append_line(path: Path, line: str, *, flush: bool = True, create: bool = True) -> None:
    """Add one whole line, or nothing. A last line that lacks its line feed is given one first."""
    with writing(path):
        flags = os.O_RDWR | os.O_APPEND | (os.O_CREAT if create else 0) | _NO_WAIT | _BINARY
        descriptor = os.open(path, flags, 0o666)
        try:
            status = os.fstat(descriptor)
            _require_regular(path, status)
            data = line.encode(errors="replace") + b"\n"
            if status.st_size:
                os.lseek(descriptor, -1, os.SEEK_END)
                data = data if os.read(descriptor, 1) == b"\n" else b"\n" + data
            try:
                while data:
                    data = data[os.write(descriptor, data) :]
                if flush:
                    os.fsync(descriptor)
            except OSError:
                os.ftruncate(descriptor, status.st_size)
                raise
        finally:
            os.close(descriptor)


def remove(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except NotADirectoryError:
        pass
    except OSError as error:
        raise LoopjudgeError(f"{path}: cannot be removed: {error.strerror}") from None


def remove_drafts(folder: Path) -> None:
    """Remove what killed writers left. No other writer may be using the folder."""
    with suppress(OSError):
        for draft in folder.glob(_DRAFT.format("*")):
            draft.unlink()


def flush_path(path: Path) -> None:
    """Make a file's content, or a folder's names, survive a power cut, if the system can."""
    with suppress(OSError):
        descriptor = os.open(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY | _NO_WAIT)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
