"""What reaches a terminal."""

import json
import os
import select
import subprocess
import sys

import pytest

from tests.loop_project import Project
from tests.support import ENV, LOOPJUDGE

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no pty")


def on_a_terminal(root, command):
    """What the command prints, up to its end or, for the watcher, its first verdict."""
    ours, theirs = os.openpty()
    env = {**ENV, "TERM": "xterm", "NO_COLOR": ""}
    child = subprocess.Popen([*LOOPJUDGE, *command.split()], cwd=root, env=env, stdout=theirs)
    printed = b""
    try:
        while not (command.startswith("watch") and b"SHIP" in printed and printed.endswith(b"\n")):
            has_ended = child.poll() is not None
            if select.select([ours], [], [], 0.05)[0]:
                printed += os.read(ours, 65536)
            elif has_ended:
                break
    finally:
        child.terminate()
        child.wait(30)
        os.close(ours)
        os.close(theirs)
    return printed.decode()


def test_the_watchers_json_has_no_colour(tmp_path):
    Project(tmp_path).report()
    lines = on_a_terminal(tmp_path, "watch --json").splitlines()
    assert json.loads(lines[-1])["decision"] == "SHIP"


@pytest.mark.parametrize(
    "command", ["decide --once", "status", "history", "doctor", "override FIX --reason why"]
)
def test_text_is_coloured_and_json_is_not(tmp_path, command):
    Project(tmp_path).judge()
    assert "\x1b[" in on_a_terminal(tmp_path, command)
    assert json.loads(on_a_terminal(tmp_path, f"{command} --json"))
