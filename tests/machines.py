"""Playing a machine that allows less than this one, or an ordinary user of it.

`python tests/machines.py bare make test` runs a command on a machine with no sandbox at all.
"""

import ctypes
import errno
import os
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

NOBODY = 65534
_UNSHARE = {"x86_64": 272, "aarch64": 97}
_LANDLOCK_CREATE_RULESET = 444


def limit(machine):
    """For the calling thread and all that it starts. Docker's own filter does the same."""
    refused = {}
    if machine in ("container", "bare"):
        refused[_UNSHARE[os.uname().machine]] = errno.EPERM
    if machine == "bare":
        refused[_LANDLOCK_CREATE_RULESET] = errno.ENOSYS
    if not refused:
        return
    steps = [(0x20, 0, 0, 0)]
    for call, error in refused.items():
        steps += [(0x15, 0, 1, call), (0x06, 0, 0, 0x50000 | error)]
    steps.append((0x06, 0, 0, 0x7FFF0000))
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    libc, zero = ctypes.CDLL(None), ctypes.c_long(0)
    assert libc.prctl(38, ctypes.c_long(1), zero, zero, zero) == 0
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    assert libc.prctl(22, ctypes.c_long(2), program, zero, zero) == 0


def become_nobody():
    """Root's toolchains are in its home, which a private mount opens to others for a while."""
    import pwd

    home, libc = pwd.getpwuid(0).pw_dir, ctypes.CDLL(None)
    assert libc.unshare(0x20000) == 0
    subprocess.run(["mount", "--make-rprivate", "/"], check=True)
    layers = Path(os.environ["HOME"], ".layers")
    layers.mkdir(exist_ok=True)
    subprocess.run(["mount", "-t", "tmpfs", "none", layers], check=True)
    (layers / "top").mkdir(0o755)
    options = f"ro,lowerdir={layers}/top:{home}"
    subprocess.run(["mount", "-t", "overlay", "none", "-o", options, home], check=True)
    subprocess.run(["umount", "--lazy", layers], check=True)
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)


def sandbox_here():
    """The name of the sandbox that loopjudge would use, or None."""
    from loopjudge.sandbox.choice import Choice, choose
    from loopjudge.sandbox.method import Layout

    with tempfile.TemporaryDirectory() as project, tempfile.TemporaryDirectory() as scratch:
        layout = Layout(Path(project), {}, None, False, Path(scratch).resolve())
        layout.shared.mkdir()
        choice = choose(layout, is_required=True)
    return choice.name if isinstance(choice, Choice) else None


if __name__ == "__main__":
    machine, _, user = sys.argv[1].partition(":")
    if user == "nobody":
        become_nobody()
    limit(machine)
    os.execvp(sys.argv[2], sys.argv[2:])
