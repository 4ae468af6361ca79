"""Refusing what namespaces and Landlock let through.

Landlock knows a TCP server only by its port, so it cannot tell the tests' own server on 3000 from
a database on another machine. Neither of the two stops a connection to a Unix socket before
Linux 7.1, and Landlock lets a program change any file's mode, owner and time.
"""

import _socket
import _thread
import ctypes
import errno
import os
import struct
import sys

# ruff: noqa: E402
assert sys.platform == "linux"

from loopjudge.sandbox.launcher.seccomp import Listener
from loopjudge.sandbox.launcher.servers import Servers, read_listeners

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# Which of a call's arguments is an open file or folder, and which is a path from there.
_CHANGES_A_FILE = {
    "chmod": (None, 0),
    "chown": (None, 0),
    "lchown": (None, 0),
    "fchmod": (0, None),
    "fchown": (0, None),
    "fchmodat": (0, 1),
    "fchmodat2": (0, 1),
    "fchownat": (0, 1),
    "utimensat": (0, 1),
}
_AT_CURRENT_FOLDER = -100
_MAX_PATH_BYTES = 4096
# The C library and many programs try these in passing, and do without them.
_SYSTEM_SOCKETS = ("/run/nscd/", "/run/systemd/", "/run/dbus/", "/dev/log")


class Supervisor:
    def __init__(
        self,
        writable: list[str],
        servers: Servers | None,
        note_refusal: "Callable[[str], None]",
        *,
        has_namespaces: bool,
    ) -> None:
        """`servers` are those that were there before us. None if the command may reach any."""
        self._writable = tuple(os.path.join(path, "") for path in writable)
        self._servers = servers or set()
        self._note_refusal, self._noted = note_refusal, set[str]()
        self._own_sockets, self._own_ports = set[int](), set[int]()
        self._has_own_network = has_namespaces
        calls = [] if has_namespaces else list(_CHANGES_A_FILE)
        if servers is not None:
            calls += ["connect", "sendto", "listen"]
        self._listener = None
        try:
            self._listener = Listener(calls) if calls else None
        except OSError:
            # A process has one listener at most, and WSL may have taken it. There the
            # namespaces still keep out TCP, and the sockets in HOME and the temporary folders.
            if not has_namespaces:
                raise

    def start(self) -> None:
        if self._listener:
            _thread.start_new_thread(self._listener.serve, (self._decide,))

    def _decide(self, caller: int, call: str, arguments: list[int]) -> int:
        try:
            if call == "connect":
                return self._decide_connection(caller, *arguments[:3])
            if call == "sendto":
                return self._decide_connection(caller, arguments[0], *arguments[4:])
            if call == "listen":
                self._own_sockets.add(os.stat(f"/proc/{caller}/fd/{_as_int(arguments[0])}").st_ino)
                return 0
            return self._decide_change(caller, call, arguments)
        except (OSError, ValueError, OverflowError, struct.error):
            # We may not read a process that has changed its user, and an address may be cut short.
            return errno.EACCES if call == "connect" and not self._has_own_network else 0

    def _decide_change(self, caller: int, call: str, arguments: list[int]) -> int:
        opened_at, path_at = _CHANGES_A_FILE[call]
        opened = _AT_CURRENT_FOLDER if opened_at is None else _as_int(arguments[opened_at])
        name = b""
        if path_at is not None and arguments[path_at]:
            name = _read_memory(caller, arguments[path_at], _MAX_PATH_BYTES)
        path = _resolve(caller, opened, name)
        return errno.EACCES if os.path.exists(path) and not self._is_inside(path) else 0

    def _decide_connection(self, caller: int, socket: int, place: int, size: int) -> int:
        address = _read_memory(caller, place, min(_as_int(size), _MAX_PATH_BYTES))
        (family,) = struct.unpack_from("H", address)
        if family == _socket.AF_UNIX:
            return self._decide_unix(caller, address[2:])
        if family not in (_socket.AF_INET, _socket.AF_INET6):
            return 0
        protocol = os.getxattr(f"/proc/{caller}/fd/{_as_int(socket)}", "system.sockprotoname")
        if b"TCP" not in protocol:
            return 0  # Names are looked up by UDP.
        (port,) = struct.unpack_from("!H", address, 2)
        host = _socket.inet_ntop(
            family, address[4:8] if family == _socket.AF_INET else address[8:24]
        )
        is_local = _is_this_machine(family, host)
        if is_local and self._is_own(port):
            return 0
        # Tests often knock at their own server's port until it opens.
        if not is_local or port in self._servers:
            self._note(f"[{host}]:{port}" if ":" in host else f"{host}:{port}")
        return 0 if self._has_own_network else errno.ECONNREFUSED

    def _is_own(self, port: int) -> bool:
        if self._has_own_network and port not in self._servers:
            return True  # Looking would take milliseconds, and change nothing.
        if port not in self._own_ports:
            sockets = read_listeners().get(port)
            if sockets and sockets <= self._own_sockets:
                self._own_ports.add(port)
        return port in self._own_ports

    def _decide_unix(self, caller: int, name: bytes) -> int:
        if name.startswith(b"\0"):
            socket = os.fsdecode(name.replace(b"\0", b"@"))
            is_outside = socket in self._servers and not self._has_own_network
        else:
            socket = _resolve(caller, _AT_CURRENT_FOLDER, name)
            is_outside = socket in self._servers or (
                os.path.exists(socket) and not self._is_inside(socket)
            )
        if is_outside and not socket.startswith(_SYSTEM_SOCKETS):
            self._note(socket)
        return errno.ECONNREFUSED if is_outside else 0

    def _is_inside(self, path: str) -> bool:
        return os.path.join(path, "").startswith(self._writable)

    def _note(self, server: str) -> None:
        if server not in self._noted:
            self._noted.add(server)
            self._note_refusal(server)


def _as_int(register: int) -> int:
    return ctypes.c_int(register).value


def _read_memory(process: int, place: int, size: int) -> bytes:
    with open(f"/proc/{process}/mem", "rb", buffering=0) as memory:
        return os.pread(memory.fileno(), size, place)


def _resolve(caller: int, opened: int, name: bytes) -> str:
    """The real path of what the caller means by a name that ends with a zero byte."""
    start = "cwd" if opened == _AT_CURRENT_FOLDER else f"fd/{opened}"
    path = os.fsdecode(name.partition(b"\0")[0]).replace("/proc/self/", f"/proc/{caller}/", 1)
    return os.path.realpath(os.path.join(f"/proc/{caller}/{start}", path))


def _is_this_machine(family: int, host: str) -> bool:
    """Only an address of our own can be bound."""
    handle = _socket.socket(family, _socket.SOCK_DGRAM)
    try:
        handle.bind((host, 0))
    except OSError:
        return False
    finally:
        handle.close()
    return True
