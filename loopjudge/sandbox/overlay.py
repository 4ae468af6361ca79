"""The project at its own path, under an overlay that is thrown away. It needs Linux namespaces."""

import errno
import os
import re
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from loopjudge.checks.command import Site
from loopjudge.checks.relocate import environment_for
from loopjudge.checks.worktree import find_tops, rewriters_for
from loopjudge.project.edits import Edits, Version
from loopjudge.project.tree.blobs import REGULAR
from loopjudge.root import find_root
from loopjudge.sandbox import toolchains
from loopjudge.sandbox.launcher.plan import write_plan
from loopjudge.sandbox.launcher.servers import read_unix_sockets
from loopjudge.sandbox.method import Layout, stage_edits
from loopjudge.system.budget import TimeBudget
from loopjudge.system.temporary import remove_tree

if TYPE_CHECKING:
    from loopjudge.sandbox.launcher.plan import Mount, Plan

_KERNEL_FOLDERS = ("/proc/", "/sys/", "/dev/")
_SHARED_MEMORY = "/dev/shm"


class Overlay:
    leaves_files_out = False

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._root = os.path.realpath(layout.project)
        self._layers = layout.scratch / "layers"
        self._mount_points = _read_mount_points()
        self._mounts: list[Mount] = []
        self._packages = toolchains.python_packages(layout.project, layout.today, layout.project)

    def trial(self) -> list[str]:
        # Linux would refuse the overlay, or hide the mounted folder, as with a Docker volume.
        if inner := self._mounted_beneath(self._root):
            raise OSError(errno.EINVAL, f"{inner[0]} is mounted inside the project")
        # A user namespace knows one user and one group, and cannot take over another's files.
        status = os.stat(self._root)
        if sys.platform == "linux":
            user, group = os.geteuid(), os.getegid()
            if user != 0 and (status.st_uid, status.st_gid) != (user, group):
                raise OSError(errno.EPERM, "the project belongs to another user or group")
        # Where the overlay is only half allowed, as under some SELinux rules, writing shows it.
        return self._launcher({".loopjudge-trial": Version(REGULAR, b"")})

    def prepare(self, edits: Edits, budget: TimeBudget) -> Site:
        layout = self._layout
        rewriters = rewriters_for(layout.project)
        sources = [layout.project, layout.project / "src"]
        launcher = self._launcher(edits)
        hook = layout.shared / "python"
        env = environment_for(rewriters, hook, sources, self._packages)
        # A member of a monorepo has an overlay of its own, and git would not look above it.
        env["GIT_DISCOVERY_ACROSS_FILESYSTEM"] = "1"
        junit = self._written(layout.junit)
        return Site(layout.project, env, junit, rewriters, launcher, python_hook=hook)

    def widen(self) -> None:
        """It shows every file already."""

    def _launcher(self, edits: Edits) -> list[str]:
        layout, staging = self._layout, self._layout.scratch / "staged"
        remove_tree(self._layers)
        self._mounts = []
        folders = self._folders_to_cover()
        for folder in folders:
            self._cover(folder)
        if os.path.isdir(_SHARED_MEMORY) and not self._has_data_in(_SHARED_MEMORY):
            self._mounts.append(("hide", _SHARED_MEMORY, ""))
        # The scratch folder holds the layers, in which a runner could find the tests again.
        self._mounts.append(("hide", str(layout.scratch), ""))
        self._mounts.append(("share", str(layout.shared), str(layout.shared)))
        self._mounts.append(("show", str(staging), str(staging)))
        if layout.network:
            self._mounts += [("show", path, path) for path in _sockets_in(folders)]
        plan: Plan = {
            "folder": str(layout.project.absolute()),
            "writable": [*folders, _SHARED_MEMORY, str(layout.shared)],
            "network": layout.network,
            "mounts": self._mounts,
            "edits": (self._root, stage_edits(edits, staging)),
        }
        return write_plan(plan, str(layout.scratch))

    def _has_data_in(self, folder: str) -> bool:
        return any(_is_within(path, folder) for path in (self._root, str(self._layout.scratch)))

    def _folders_to_cover(self) -> list[str]:
        """Where tests and toolchains write, outermost first. Everything else is read-only."""
        named = [os.path.expanduser("~"), tempfile.gettempdir(), "/tmp", "/var/tmp"]
        if sys.platform == "linux":
            import pwd

            with suppress(KeyError):
                named.append(pwd.getpwuid(os.geteuid()).pw_dir)  # Java ignores HOME.
        # GOCACHE, CARGO_TARGET_DIR, XDG_CACHE_HOME, VIRTUAL_ENV and their like.
        named += filter(os.path.isabs, os.environ.values())
        named.append(find_root(self._root, ".git") or self._root)
        named += map(str, find_tops(self._layout.project) or ())
        folders = {
            folder
            for folder in map(os.path.realpath, filter(_is_writable_folder, named))
            if folder != "/" and not f"{folder}/".startswith(_KERNEL_FOLDERS)
            if not _is_within(folder, self._root)
        }
        return sorted({*folders, self._root}, key=len)

    def _cover(self, folder: str) -> None:
        layer = self._layers / str(len(self._mounts))
        upper = layer / "upper"
        for part in (upper, layer / "work", layer / "merged"):
            part.mkdir(parents=True)
        status = os.stat(folder)
        upper.chmod(stat.S_IMODE(status.st_mode) | stat.S_IRWXU)
        if sys.platform == "linux":
            with suppress(OSError):
                os.chown(upper, status.st_uid, status.st_gid)
        if self._mounted_beneath(folder):
            self._mounts.append(("share", folder, str(upper)))
            self._cover_each_entry(folder, upper)
        else:
            self._mounts.append(("overlay", folder, str(layer)))

    def _cover_each_entry(self, folder: str, stand_in: Path) -> None:
        """One overlay cannot span two mounts, and WSL and AppImages mount something in /tmp."""
        with os.scandir(folder) as listing:
            entries = [entry for entry in listing if entry.path != str(self._layout.scratch)]
        for entry in entries:
            with suppress(OSError):  # It has gone, or is another user's.
                if entry.is_symlink():
                    (stand_in / entry.name).symlink_to(os.readlink(entry.path))
                elif not entry.is_dir():
                    (stand_in / entry.name).touch()
                    self._mounts.append(("show", entry.path, entry.path))
                elif _is_writable_folder(entry.path):
                    (stand_in / entry.name).mkdir()
                    self._cover(entry.path)
                elif os.access(entry.path, os.X_OK):
                    self._mounts.append(("show", entry.path, entry.path))
        if _is_within(str(self._layout.scratch), folder):
            (stand_in / self._layout.scratch.relative_to(folder).parts[0]).mkdir(exist_ok=True)

    def _mounted_beneath(self, folder: str) -> list[str]:
        return [point for point in self._mount_points if point.startswith(f"{folder}/")]

    def _written(self, pattern: str | None) -> str | None:
        """The pattern that finds, among the layers, the reports that a run has written."""
        if pattern is None:
            return None
        path = os.path.realpath(os.path.join(self._root, pattern))
        for how, folder, layer in reversed(self._mounts):
            if how == "overlay" and _is_within(path, folder):
                return f"{layer}/upper{path.removeprefix(folder)}"
        return pattern


def _is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder}/")


def _is_writable_folder(path: str) -> bool:
    return os.path.isdir(path) and os.access(path, os.R_OK | os.W_OK | os.X_OK)


def _sockets_in(folders: list[str]) -> Iterator[str]:
    """Through an overlay, a socket leads nowhere. PostgreSQL and MySQL often have one in /tmp."""
    for path in sorted(read_unix_sockets()):
        if any(_is_within(path, folder) for folder in folders) and os.access(path, os.W_OK):
            yield path


def _read_mount_points() -> list[str]:
    lines = Path("/proc/self/mountinfo").read_bytes().splitlines()
    octal = re.compile(rb"\\([0-7]{3})")  # How the kernel writes a space in a path.
    return [
        os.fsdecode(octal.sub(lambda code: bytes([int(code[1], 8)]), line.split()[4]))
        for line in lines
    ]
