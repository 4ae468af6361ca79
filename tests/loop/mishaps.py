"""Faults of the machine, made real inside a user and mount namespace of this script's own."""

import os
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.loop_project import ABSENT, Project, pytest_log
from tests.support import wait_for


def mount(*words):
    subprocess.run(["mount", *map(str, words)], check=True)


@contextmanager
def full_disk(root):
    with suppress(OSError):
        (root / "filler").write_bytes(bytes(2_000_000))
    yield "No space left"
    (root / "filler").unlink()


@contextmanager
def read_only(root):
    mount("--bind", root, root)
    mount("-o", "remount,bind,ro", root)
    yield "Read-only file system"
    subprocess.run(["umount", root], check=True)


def unwritable(folder, fault):
    mount("-t", "tmpfs", "-o", "size=1m", "tmpfs", folder)
    project = Project(folder / "project")
    project.play("a")
    project.report()
    with fault(folder) as cause:
        done = project.run("decide", "--once")
        assert (done.returncode, done.stdout) == (1, ""), done
        assert cause in done.stderr, done.stderr
        assert str(project.loop) in done.stderr
        assert (project.logged, project.phase) == (["FIX"], "EXECUTE\n")
    assert (project.decide(), project.logged, project.phase) == ("SHIP", ["FIX", "SHIP"], "SHIP\n")


def full_disk_under_a_watcher(folder):
    (folder / "project").mkdir()
    mount("-t", "tmpfs", "-o", "size=1m", "tmpfs", folder / "project")
    project = Project(folder / "project")
    project.write("reports/test-output.txt", pytest_log())
    project.write("draft", project.validation())
    with project.watching():
        with full_disk(project.loop) as cause:
            os.replace(project.loop / "draft", project.loop / "reports/validation.json")
            wait_for(lambda: cause in project.watched())
            assert project.decision is None
        wait_for(lambda: project.phase == "SHIP\n")
    assert project.logged == ["SHIP"]


def no_inotify(folder, limit):
    Path(f"/proc/sys/user/max_inotify_{limit}").write_text("0")
    project = Project(folder / "project")
    with project.watching():
        project.report(ABSENT)
        project.write("reports/test-output.txt", pytest_log())
        wait_for(lambda: project.phase == "SHIP\n")
    assert "polled instead" in project.watched()


MISHAPS = {
    "full-disk": lambda folder: unwritable(folder, full_disk),
    "read-only": lambda folder: unwritable(folder, read_only),
    "full-disk-under-a-watcher": full_disk_under_a_watcher,
    "no-inotify-watches": lambda folder: no_inotify(folder, "watches"),
    "no-inotify-instances": lambda folder: no_inotify(folder, "instances"),
}

if __name__ == "__main__":
    MISHAPS[sys.argv[1]](Path(sys.argv[2]))
