"""Landlock: the kernel refuses every write outside the folders that we name."""

import errno
import os
import struct
import sys

from loopjudge.sandbox.launcher import libc

assert sys.platform == "linux"

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION, _RULE_FOR_A_PATH = 1, 1

_WRITE_FILE, _TRUNCATE = 1 << 1, 1 << 14
# Removing, making each kind of file, and moving between folders.
_CHANGE_FOLDER = sum(1 << bit for bit in range(4, 14))
_ALL_WRITES = _WRITE_FILE | _TRUNCATE | _CHANGE_FOLDER
_SIGNALS_TO_OUTSIDE = 1 << 1

# Before version 3, it let a program empty any file.
_FIRST_SAFE_VERSION, _FIRST_WITH_SIGNALS = 3, 6


def restrict(writable: list[str]) -> None:
    """For this process and all that it starts. A path that does not exist is passed over."""
    version = libc.call("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION, doing="Landlock")
    if version < _FIRST_SAFE_VERSION:
        raise OSError(errno.ENOTSUP, "Landlock needs Linux 6.2 or later")
    scopes = _SIGNALS_TO_OUTSIDE if version >= _FIRST_WITH_SIGNALS else 0
    handled = struct.pack("3Q", _ALL_WRITES, 0, scopes)
    ruleset = libc.call("syscall", _CREATE_RULESET, handled, len(handled), 0, doing="Landlock")
    for path in filter(os.path.exists, writable):
        allowed = _ALL_WRITES if os.path.isdir(path) else _WRITE_FILE | _TRUNCATE
        rule = struct.pack("=Qi", allowed, os.open(path, os.O_PATH))
        libc.call("syscall", _ADD_RULE, ruleset, _RULE_FOR_A_PATH, rule, 0, doing=f"opening {path}")
    libc.call("syscall", _RESTRICT_SELF, ruleset, 0, doing="Landlock")
