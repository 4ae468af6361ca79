"""Having the kernel ask us before it carries out certain system calls."""

import ctypes
import errno
import fcntl
import os
import struct
import sys

from loopjudge.sandbox.launcher import libc

assert sys.platform == "linux"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection

    # From the caller's id, the call's name and its arguments: an error for it, or 0 to let it be.
    Decide = Callable[[int, str, list[int]], int]

# By machine: its id in a filter, and the numbers of its calls.
_MACHINES = {
    "x86_64": (
        0xC000003E,
        {"seccomp": 317, "connect": 42, "listen": 50, "sendto": 44, "utimensat": 280}
        | {"chmod": 90, "fchmod": 91, "fchmodat": 268, "fchmodat2": 452}
        | {"chown": 92, "fchown": 93, "lchown": 94, "fchownat": 260},
    ),
    "aarch64": (
        0xC00000B7,
        {"seccomp": 277, "connect": 203, "listen": 201, "sendto": 206, "utimensat": 88}
        | {"fchmod": 52, "fchmodat": 53, "fchmodat2": 452, "fchown": 55, "fchownat": 54},
    ),
}
_LOAD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_AT_NUMBER, _AT_MACHINE, _AT_SIXTH_ARGUMENT = 0, 4, 56
_ALLOW, _ASK = 0x7FFF0000, 0x7FC00000
_SET_FILTER, _NEW_LISTENER, _IGNORE_SIGNALS_WHILE_ASKING = 1, 1 << 3, 1 << 5
_RECEIVE, _SEND, _CARRY_ON = 0xC0502100, 0xC0182101, 1
_QUESTION, _ANSWER = struct.Struct("QIIiIQ6Q"), struct.Struct("QqiI")


class Listener:
    def __init__(self, names: "Collection[str]") -> None:
        """From now on these calls wait for `serve`, so this process must make none itself."""
        if (known := _MACHINES.get(os.uname().machine)) is None:
            raise OSError(errno.ENOTSUP, f"seccomp: {os.uname().machine} is not supported")
        machine, numbers = known
        self._names = {numbers[name]: name for name in names if name in numbers}
        steps = _filter(machine, list(self._names), numbers["sendto"])
        code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
        program = struct.pack("HP", len(steps), ctypes.addressof(code))

        def install(flags: int) -> int:
            arguments = (_SET_FILTER, _NEW_LISTENER | flags, program)
            return libc.call("syscall", numbers["seccomp"], *arguments, doing="seccomp")

        try:
            self._descriptor = install(_IGNORE_SIGNALS_WHILE_ASKING)
        except OSError:
            self._descriptor = install(0)  # That flag came with Linux 5.19.

    def serve(self, decide: "Decide") -> None:
        """Never returns."""
        while True:
            try:
                question = fcntl.ioctl(self._descriptor, _RECEIVE, bytes(_QUESTION.size))
                ticket, caller, _, number, _, _, *arguments = _QUESTION.unpack(question)
                error = decide(caller, self._names[number], arguments)
                answer = _ANSWER.pack(ticket, 0, -error, 0 if error else _CARRY_ON)
                fcntl.ioctl(self._descriptor, _SEND, answer)
            except (FileNotFoundError, InterruptedError):
                continue  # The caller was interrupted, or has ended.


def _filter(machine: int, numbers: list[int], sendto: int) -> list[tuple[int, int, int, int]]:
    """Each step is an operation, the steps to skip if it holds and if not, and a value."""
    allow, ask = (_RETURN, 0, 0, _ALLOW), (_RETURN, 0, 0, _ASK)
    return [
        (_LOAD, 0, 0, _AT_MACHINE),
        (_JUMP_IF_EQUAL, 1, 0, machine),
        allow,
        # Every `send` is a `sendto` whose address has no length, and those are many.
        (_LOAD, 0, 0, _AT_NUMBER),
        (_JUMP_IF_EQUAL, 0, 3, sendto),
        (_LOAD, 0, 0, _AT_SIXTH_ARGUMENT),
        (_JUMP_IF_EQUAL, 0, 1, 0),
        allow,
        (_LOAD, 0, 0, _AT_NUMBER),
        *((_JUMP_IF_EQUAL, len(numbers) - at, 0, number) for at, number in enumerate(numbers)),
        allow,
        ask,
    ]
