"""Running one command in a project's sandbox, and servers that are there before it."""

import shlex
import socketserver
import threading
from contextlib import contextmanager

from loopjudge.checks.observation import Observation
from loopjudge.config.loop import Settings
from loopjudge.project.edits import Version
from loopjudge.project.tree.listing import list_files
from loopjudge.sandbox.runs import Sandbox
from loopjudge.system.budget import TimeBudget
from tests.real_project import PYTHON, never, quiet


def sandbox_of(project, progress=quiet, cancelled=never, seconds=120, seen=None):
    budget, seen = TimeBudget(seconds, progress, cancelled), seen or Observation(code="")
    return Sandbox(project.root, list_files(project.root), project.settings, seen, budget)


def run(project, command, edits=(), **sandbox):
    project.settings = Settings(checks={"test": command}, sandbox=sandbox)
    with sandbox_of(project) as opened:
        return opened.test("run", dict(edits))


def python(code):
    return f"{PYTHON} -S -c {shlex.quote(code)}"


def text(content):
    return Version("100644", content.encode())


@contextmanager
def serving(address=("127.0.0.1", 0)):
    """It echoes one request, and notes it in `asked`. A path gives a Unix socket."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            asked = self.request.recv(100)
            server.asked.append(asked.decode())
            self.request.sendall(asked)

    kind = socketserver.TCPServer if isinstance(address, tuple) else socketserver.UnixStreamServer
    with kind(address, Handler) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
