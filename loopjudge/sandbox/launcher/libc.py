"""Calls into Linux that Python 3.11 has no function for."""

import ctypes
import os

_LIBC = ctypes.CDLL(None, use_errno=True)

SET_PARENT_DEATH_SIGNAL, SET_CHILD_SUBREAPER, SET_NO_NEW_PRIVILEGES = 1, 36, 38


def call(name: str, *arguments: object, doing: str = "") -> int:
    """Call a function of the C library. A failure raises OSError, which says what was `doing`."""
    # ctypes would pass a number as 32 bits, and leave the rest of the register undefined.
    wide = [ctypes.c_long(value) if isinstance(value, int) else value for value in arguments]
    result: int = getattr(_LIBC, name)(*wide)
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, f"{doing or name}: {os.strerror(code)}")
    return result


def set_option(option: int, value: int) -> None:
    call("prctl", option, value, 0, 0, 0)
