"""A private view of the machine: its own processes and loopback, and files that are read-only."""

import _socket
import fcntl
import os
import struct
import sys
from contextlib import suppress

from loopjudge.sandbox.launcher import libc

assert sys.platform == "linux"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from loopjudge.sandbox.launcher.plan import Mount

_NEW_MOUNTS, _NEW_HOST_NAME, _NEW_IPC = 0x20000, 0x4000000, 0x8000000
_NEW_USERS, _NEW_PROCESSES, _NEW_NETWORK = 0x10000000, 0x20000000, 0x40000000
_NO_SUID, _NO_DEVICES, _NO_EXEC, _BIND, _RECURSIVE, _PRIVATE = 2, 4, 8, 0x1000, 0x4000, 0x40000
_MOUNT_SETATTR, _AT_CURRENT_FOLDER, _AT_RECURSIVE, _READ_ONLY = 442, -100, 0x8000, 1
_SET_INTERFACE_FLAGS, _INTERFACE_UP = 0x8914, 1


def enter(*, network: bool) -> None:
    """The processes that this one starts from now on are in the new namespaces."""
    kinds = _NEW_MOUNTS | _NEW_HOST_NAME | _NEW_IPC | _NEW_PROCESSES
    if not network:
        kinds |= _NEW_NETWORK
    _unshare(kinds)


def cover(mounts: "list[Mount]") -> None:
    """Mount these for this process and its children, and leave the rest of the machine as it is."""
    _unshare(_NEW_MOUNTS)
    _mount("none", "/", flags=_RECURSIVE | _PRIVATE)
    for how, target, source in [(how, to, _ready(how, to, source)) for how, to, source in mounts]:
        # An earlier mount may have hidden it.
        if os.path.exists(target):
            _put_in_place(how, target, source)
            if how == "show":
                _set_read_only(target, True, _AT_RECURSIVE)


def _unshare(kinds: int) -> None:
    try:
        # In a user namespace, root could no longer open other users' files.
        libc.call("unshare", kinds)
    except PermissionError:
        user, group = os.geteuid(), os.getegid()
        libc.call("unshare", kinds | _NEW_USERS, doing="making a user namespace")
        _write("/proc/self/setgroups", "deny")
        _write("/proc/self/uid_map", f"{user} {user} 1")
        _write("/proc/self/gid_map", f"{group} {group} 1")


def _write(path: str, text: str) -> None:
    with open(path, "w", encoding="ascii") as file:
        file.write(text)


def furnish(mounts: "list[Mount]", *, network: bool) -> None:
    """Make every file read-only, and then mount what the plan says, in its order."""
    _mount("none", "/", flags=_RECURSIVE | _PRIVATE)
    _mount("proc", "/proc", "proc", _NO_SUID | _NO_DEVICES | _NO_EXEC)
    _mount("/proc/sys", "/proc/sys", flags=_BIND)

    # One mount may cover the source of a later one, so all the sources are made ready first.
    ready = []
    for how, target, source in mounts:
        # What lay in /tmp when the plan was made may be gone by now.
        with suppress(FileNotFoundError):
            ready.append((how, target, _ready(how, target, source)))
    _set_read_only("/", True, _AT_RECURSIVE)
    _set_read_only("/proc", False)

    for how, target, source in ready:
        with suppress(FileNotFoundError):
            _put_in_place(how, target, source)
    if not network:
        _bring_loopback_up()


def _put_in_place(how: str, target: str, source: str) -> None:
    if how == "hide":
        _mount("tmpfs", target, "tmpfs", _NO_SUID | _NO_DEVICES)
        return
    if not os.path.lexists(target):
        os.mkdir(target)  # In a folder that an earlier step has hidden.
    _mount(source, target, flags=_BIND | _RECURSIVE)
    if how != "show":
        _set_read_only(target, False)


def _ready(how: str, target: str, source: str) -> str:
    """What to bind to the target. An overlay is first mounted aside, within its layer."""
    if how == "overlay":
        lower, upper, work = map(_opened, (target, f"{source}/upper", f"{source}/work"))
        # userxattr: an ordinary user may not mark folders otherwise.
        # volatile: unmounting would flush the whole disk.
        options = f"lowerdir={lower},upperdir={upper},workdir={work},userxattr,volatile"
        source = f"{source}/merged"
        _mount("overlay", source, "overlay", options=options)
    return _opened(source) if source else ""


def _opened(path: str) -> str:
    """A name for the file that outlasts other mounts, and holds no comma or colon."""
    return f"/proc/self/fd/{os.open(path, os.O_PATH)}"


def _mount(source: str, target: str, kind: str = "", flags: int = 0, options: str = "") -> None:
    words = map(os.fsencode, (source, target, kind))
    libc.call("mount", *words, flags, options.encode(), doing=f"mounting {kind or target}")


def _set_read_only(path: str, is_read_only: bool, flags: int = 0) -> None:
    turn_on, turn_off = (_READ_ONLY, 0) if is_read_only else (0, _READ_ONLY)
    change = struct.pack("4Q", turn_on, turn_off, 0, 0)
    arguments = (_AT_CURRENT_FOLDER, os.fsencode(path), flags, change, len(change))
    libc.call("syscall", _MOUNT_SETATTR, *arguments, doing=f"protecting {path}")


def _bring_loopback_up() -> None:
    handle = _socket.socket(_socket.AF_INET, _socket.SOCK_DGRAM)
    fcntl.ioctl(handle, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _INTERFACE_UP))
    handle.close()
