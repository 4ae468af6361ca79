"""A real project on disk, to gather evidence about."""

import json
import re
import shlex
import sys
from contextlib import contextmanager

from loopjudge.change.changeset import open_changes
from loopjudge.change.code import CodeChange
from loopjudge.change.patch import render_patch
from loopjudge.change.recording import find_head, record_start
from loopjudge.checks.run import run_checks
from loopjudge.config.loop import Settings
from loopjudge.examine.baseline import with_results
from loopjudge.examine.context import Change, Context
from loopjudge.examine.probes.old_tests.original_form import run_original
from loopjudge.loop.commands.decide import ask_now
from loopjudge.loop.commands.start import start
from loopjudge.loop.model.request import Request, Verification
from loopjudge.loop.paths import Paths
from loopjudge.project.tree.listing import list_files
from loopjudge.sandbox.runs import Sandbox
from loopjudge.system.budget import TimeBudget
from tests.support import git

PYTHON = shlex.quote(sys.executable)
# It passes in the project and fails in any sandbox, as a command that needs Docker does.
ONLY_IN_THE_PROJECT = 'test -z "$UV_NO_SYNC"'


def quiet(line):
    pass


def never():
    return False


class Project:
    def __init__(self, root):
        self.root = root
        self.log = root / ".self-evolving-loop/reports/test-output.txt"
        self.settings = Settings()
        self.log.parent.mkdir(parents=True)

    def write(self, files):
        """None removes a file."""
        for name, text in files.items():
            path = self.root / name
            if text is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(text.encode())

    def replace(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        self.write({name: text.replace(old, new)})

    def git(self, *arguments):
        return git(self.root, *arguments)

    def commit(self):
        self.git("init", "-q")
        self.git("add", "-A", ".", ":!.self-evolving-loop")
        self.git("commit", "-qm", "work", "--allow-empty")

    def configure(self, test, others=None, **evidence):
        self.settings = Settings(checks={"test": test, **(others or {})}, evidence=evidence)

    def check(self, generated=(), cancelled=never):
        return run_checks(self.root, self.settings, generated, self.log, quiet, cancelled)[0]

    def start(self):
        self.baseline = record_start(self.root, self.settings, [], quiet, never)
        return self.baseline

    @contextmanager
    def opened(self, baseline, seen, progress=quiet):
        """The files that differ from the baseline, and a sandbox."""
        today, budget = list_files(self.root, seen.generated), TimeBudget(120, progress, never)
        with (
            open_changes(self.root, self.settings, baseline, today) as files,
            Sandbox(self.root, today, self.settings, seen, budget) as sandbox,
        ):
            yield files, sandbox

    def head(self, seen, progress=quiet):
        baseline = find_head(self.root, list_files(self.root, seen.generated), seen.generated)
        if baseline is None:
            return None
        with self.opened(baseline, seen, progress) as (files, sandbox):
            return with_results(baseline, files, self.settings, sandbox)

    def diff(self, baseline):
        with self.opened(baseline, baseline.seen) as (files, _):
            return render_patch(files, [])

    def original(self):
        self.seen = self.check(self.baseline.seen.generated)
        assert self.seen.test.exit_code == 0, self.log.read_text()
        before = self.everything()
        with self.opened(self.baseline, self.seen) as (files, sandbox):
            change = Change(self.settings, files, self.baseline.seen, self.seen)
            code = CodeChange(files, self.settings, self.seen.tests.runner, sandbox.budget)
            original = run_original(Context(change, code, sandbox))
        assert self.everything() == before
        return original

    def open_run(self, test, more="", **flags):
        config = f"[checks]\ntest = {json.dumps(test)}\n{more}" if test else more
        self.write({".self-evolving-loop/config.toml": config})
        start(Paths(self.root), max_iterations=None, session=None, force=False, tell=quiet, **flags)

    def verify(self, command=None):
        """The verdict, None if blocked, and each finding's detail by its kind."""
        self.told = []
        ask_now(Paths(self.root), Request(own_report=Verification(command), tell=self.told.append))
        path = self.log.with_name("decision.json")
        decision = json.loads(path.read_text()) if path.exists() else {}
        findings = {found["kind"]: found["detail"] for found in decision.get("findings", [])}
        return decision.get("decision"), findings

    @property
    def starts(self):
        """The first word of each run of the tests in the last `verify`."""
        lines = (line for line in self.told if not re.search(r": \d+ s\b", line))
        return [line.split()[0].rstrip(":") for line in lines]

    def everything(self):
        files = (path for path in self.root.rglob("*") if path.is_file())
        return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in files}
