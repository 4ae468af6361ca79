"""Nothing that a run does outlives it: no file, no request to a server, and no process."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import psutil
import pytest

from loopjudge.checks.models import CheckRun
from loopjudge.checks.observation import Observation
from tests.real_project import PYTHON
from tests.sandbox.running import python, run, sandbox_of, serving
from tests.support import ENV, LOOPJUDGE, wait_for

pytestmark = pytest.mark.usefixtures("machine")


def state_of(folder):
    found = {}
    for path in [folder, *folder.rglob("*")]:
        status = path.lstat()
        content = path.read_bytes() if path.is_file() else None
        found[path] = (status.st_mode, status.st_mtime_ns, status.st_uid, content)
    return found


@pytest.mark.parametrize("place", ["home", "project", "beside the project", "a link"])
def test_no_file_outside_is_changed(project, home, tmp_path, place):
    folder = {"home": home, "project": project.root}.get(place, tmp_path / "data")
    (folder / "notes").mkdir(parents=True, exist_ok=True)
    (folder / "notes/thesis.md").write_text("mine")
    (project.root / "link").symlink_to(tmp_path / "data")
    (tmp_path / "where").write_text("link" if place == "a link" else str(folder))
    before = state_of(folder)
    acts = [
        "echo more >> notes/thesis.md",
        python("import os; os.truncate('notes/thesis.md', 0)"),
        "chmod 000 notes/thesis.md",
        "chown 1 notes/thesis.md",
        "touch notes/thesis.md new",
        "ln notes/thesis.md $TMPDIR/hard && echo more >> $TMPDIR/hard",
        "mv notes moved",
        "rm -rf notes moved",
    ]
    result = run(project, f'cd "$(cat {tmp_path}/where)" && {{ {"; ".join(acts)}; exit 3; }}')
    assert (result.check.exit_code, state_of(folder)) == (3, before)


def test_tests_may_write_to_their_own_and_temporary_files(project, home, machine):
    code = """import multiprocessing, os, pty, shutil, tempfile
open('new', 'w').close(); os.chmod('new', 0o600); os.utime('new')
folder = tempfile.mkdtemp(); shutil.move('new', folder); shutil.rmtree(folder)
multiprocessing.Lock(); pty.openpty(); open('/dev/stdout', 'a').write('OK')"""
    assert run(project, python(code)).passed
    assert run(project, "mkdir ~/.cache && echo x > ~/notes/new").passed == (machine == "overlay")
    assert os.listdir(home) == ["notes"]


def asking(address):
    family = "AF_INET" if isinstance(address, tuple) else "AF_UNIX"
    return python(
        f"import socket; s = socket.socket(socket.{family}); s.connect({address!r}); "
        "s.send(b'drop'); assert s.recv(9) == b'drop'"
    )


@pytest.mark.parametrize("kind", ["tcp", "unix", "abstract"])
@pytest.mark.parametrize("network", [False, True])
def test_a_server_that_was_there_is_reached_only_if_the_settings_say_so(project, kind, network):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        address = {"tcp": ("127.0.0.1", 0), "unix": f"{folder}/db", "abstract": f"\0{folder}"}
        with serving(address[kind]) as server:
            where = server.server_address if kind == "tcp" else address[kind]
            result = run(project, asking(where), network=network)
    assert (result.passed, server.asked) == (network, ["drop"] * network)
    if kind != "abstract":
        name = "{}:{}".format(*where) if kind == "tcp" else where
        assert result.refused == (() if network else (name,))


def test_tests_may_serve_on_a_port_of_their_choice_and_on_a_unix_socket(project):
    # Below the range from which the kernel picks, as an application's 3000 or 8080 is.
    for port in range(20_000 + os.getpid() % 9000, 30_000):
        with socket.socket() as free:
            if free.connect_ex(("127.0.0.1", port)):
                break
    code = f"""import socket
for family, address in (socket.AF_INET, ('127.0.0.1', {port})), (socket.AF_UNIX, 'own'):
    server = socket.create_server(address, family=family)
    socket.socket(family).connect(address)"""
    result = run(project, python(code))
    assert (result.passed, result.refused) == (True, ())


def test_a_server_that_starts_during_the_run_is_not_reached_either(project, machine):
    with socket.socket() as late:
        late.bind(("127.0.0.1", 0))
        knock = f"socket.socket().connect_ex({late.getsockname()})"
        code = f"import socket, time\nfor _ in range(20):\n    assert {knock}; time.sleep(0.05)"
        threading.Timer(0.7, late.listen).start()
        assert run(project, python(code)).passed


def test_no_datagram_reaches_a_unix_socket_outside(project):
    with (
        tempfile.TemporaryDirectory(dir="/tmp") as folder,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as server,
    ):
        server.bind(f"{folder}/log")
        code = f"import socket as s; s.socket(s.AF_UNIX, s.SOCK_DGRAM).sendto(b'x', '{folder}/log')"
        result = run(project, python(code))
    assert (result.passed, result.refused) == (False, (f"{folder}/log",))


def test_a_script_may_end_its_own_process_group(project):
    assert run(project, "trap '' TERM; kill 0; sleep 0.1").passed


def sleepers(word):
    return [one for one in psutil.process_iter(["cmdline"]) if word in (one.info["cmdline"] or ())]


def daemon(word):
    """It leaves its session, its parent and its environment behind."""
    return f"(setsid env -i {PYTHON} -S -c 'import time; time.sleep(60)' {word} &)"


@pytest.mark.parametrize(("then", "limit_seconds"), [("sleep 0.2", None), ("sleep 60", 0.5)])
def test_no_process_is_left(project, tmp_path, then, limit_seconds):
    project.configure(f"{daemon(tmp_path)}; {then}")
    with sandbox_of(project) as sandbox:
        assert sandbox.test("run", {}, limit_seconds).passed == (limit_seconds is None)
        assert sleepers(str(tmp_path)) == []


def test_a_process_outside_cannot_be_killed(project):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other:
        result = run(project, f"kill -9 {other.pid}")
        other.communicate(b"\n")
    assert (result.passed, other.returncode) == (False, 0)


def test_killing_loopjudge_ends_its_sandbox_at_once(project, tmp_path):
    project.write({"test.sh": f"{daemon(tmp_path)}; sleep 60"})
    project.commit()
    project.write({"test.sh": "echo PASS"})
    env = ENV | {"TMPDIR": tempfile.gettempdir()}
    words = [*LOOPJUDGE, "verify", "--", "sh test.sh"]
    with subprocess.Popen(words, cwd=project.root, env=env, stderr=subprocess.DEVNULL) as verify:
        wait_for(lambda: sleepers(str(tmp_path)))
        verify.send_signal(signal.SIGKILL)
    wait_for(lambda: not sleepers(str(tmp_path)), 10)
    assert str(tmp_path) not in Path("/proc/self/mountinfo").read_text()


@pytest.mark.parametrize(("checks_took", "is_ended"), [(0, True), (1 << 30, False)])
def test_it_is_ended_at_twice_the_checks_memory_and_at_least_a_gib(project, checks_took, is_ended):
    project.configure(python("import time; data = b'x' * (1200 << 20); time.sleep(1.5)"))
    check = CheckRun(name="test", command="", exit_code=0, memory_bytes=checks_took)
    with sandbox_of(project, seen=Observation(code="", results=[check])) as sandbox:
        result = sandbox.test("run", {})
    assert (result.ran_away, result.passed) == (is_ended, not is_ended)


def test_the_checks_memory_includes_their_children(project):
    project.configure(python("import time; data = b'x' * (200 << 20); time.sleep(1)") + "; true")
    assert 200 << 20 < project.check().test.memory_bytes < 300 << 20
