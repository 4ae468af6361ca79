import sys

import psutil
import pytest

from loopjudge.errors import CancelledError, InputError
from loopjudge.system import jq
from loopjudge.system.process import run_captured, run_logged
from tests.support import wait_for

SPAWNS = """
import subprocess, sys, time
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"],
                         start_new_session=True)
print(child.pid, flush=True)
time.sleep(60)
"""


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_cancelling_ends_children_that_left_the_process_group(tmp_path):
    log = tmp_path / "log"
    with pytest.raises(CancelledError):
        run_logged(
            [sys.executable, "-c", SPAWNS],
            log,
            cwd=tmp_path,
            timeout_seconds=60,
            cancelled=lambda: log.read_text().endswith("\n"),
        )
    wait_for(lambda: is_gone(int(log.read_text())))


def test_a_hang_is_ended():
    done = run_captured([sys.executable, "-c", "import time; time.sleep(60)"], timeout_seconds=0.1)
    assert (done.timed_out, done.exit_code, done.started) == (True, -9, True)


def test_a_flood_is_ended():
    flood = [sys.executable, "-c", "while True: print('x' * 999)"]
    done = run_captured(flood, timeout_seconds=60, limit_bytes=1000)
    assert (done.overflowed, len(done.stdout)) == (True, 1000)


def test_a_missing_program_has_not_started():
    assert not run_captured(["no-such-program"], timeout_seconds=5).started


def test_a_filter_sees_its_input_and_no_environment():
    assert jq.run_filter(".a[], $ENV.PATH", {"a": [1, "é"]}, "f") == [1, "é", None]


@pytest.mark.parametrize("program", [".[", 'error("no")', "def f: f; f", "[range(1e9)]"])
def test_a_bad_filter_is_an_error_that_names_its_source(program):
    with pytest.raises(InputError, match="abort_if: the jq filter"):
        jq.run_filter(program, {}, "abort_if")
