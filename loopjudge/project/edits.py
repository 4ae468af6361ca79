"""Other versions of the project's files, for a run in the sandbox."""

from collections.abc import Callable
from typing import BinaryIO, NamedTuple


class Version(NamedTuple):
    mode: str
    content: bytes


# How a scratch copy differs from today's files; None leaves a file out.
Edits = dict[str, Version | None]

# No language accepts it, so a run that still passes has not read the file.
SPOILT = Version("100755", b")( spoilt by loopjudge, to see that this file is read\n")


class LargeVersion(Version):
    """Too large to hold in memory: its `content` is empty, and `write_to` streams the real one."""

    write_to: Callable[[BinaryIO], object]


def large_version(mode: str, write_to: Callable[[BinaryIO], object]) -> LargeVersion:
    version = LargeVersion(mode, b"")
    version.write_to = write_to
    return version
