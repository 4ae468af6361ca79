"""The servers that are running on this machine."""

import os

# A TCP port, a Unix socket's path, or `@` and the name of an abstract one.
Servers = set[int | str]

_LISTENING = b"0A"


def read_servers() -> Servers:
    return {*read_listeners(), *read_unix_sockets()}


def read_listeners() -> dict[int, set[int]]:
    """The inodes of the sockets that listen on each TCP port."""
    listeners: dict[int, set[int]] = {}
    for row in map(bytes.split, _read_table("/proc/net/tcp") + _read_table("/proc/net/tcp6")):
        if row[3] == _LISTENING:
            listeners.setdefault(int(row[1].partition(b":")[2], 16), set()).add(int(row[9]))
    return listeners


def read_unix_sockets() -> set[str]:
    rows = (line.rstrip(b"\n").split(maxsplit=7) for line in _read_table("/proc/net/unix"))
    names = {os.fsdecode(row[7]) for row in rows if len(row) == 8}
    abstract = {name for name in names if name.startswith("@")}
    return abstract | {os.path.realpath(name) for name in names if name.startswith("/")}


def _read_table(path: str) -> list[bytes]:
    if not os.path.exists(path):
        return []  # IPv6 can be switched off.
    with open(path, "rb") as file:
        return file.readlines()[1:]
