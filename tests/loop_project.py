"""A project on disk, and the loop's side of the protocol."""

import itertools
import json
import os
import subprocess
import time
from contextlib import contextmanager
from datetime import UTC, datetime

import loopjudge
from tests import support

ABSENT = object()
_TICKS = itertools.count()


def stamp(seconds_ago=0):
    return datetime.fromtimestamp(time.time() - seconds_ago, UTC).isoformat()


def pytest_log(failed=(), total=9):
    lines = [
        " test session starts ".center(80, "="),
        f"collected {total} items",
        "",
        f"tests/test_shop.py {'F' * len(failed)}{'.' * (total - len(failed))} [100%]",
        "",
    ]
    if failed:
        lines.append(" short test summary info ".center(80, "="))
        lines += [f"FAILED tests/test_shop.py::test_{name} - assert 1 == 2" for name in failed]
    counts = f"{len(failed)} failed, " * bool(failed) + f"{total - len(failed)} passed"
    return "\n".join([*lines, f" {counts} in 0.05s ".center(80, "="), ""])


class Project:
    def __init__(self, root):
        self.root, self.loop = root, root / ".self-evolving-loop"
        self.checkpoint()

    def edit(self, name, content):
        """Write a file of the project."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = json.dumps(content) if isinstance(content, dict) else content
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        # Two writes within one tick of the file system's clock must still be two writes.
        now = time.time_ns() + next(_TICKS) % 1000
        os.utime(path, ns=(now, now))

    def write(self, name, content):
        """Write a file of the loop."""
        self.edit(self.loop / name, content)

    def read(self, name):
        path = self.loop / name
        return path.read_text(encoding="utf-8") if path.is_file() else None

    def checkpoint(self, iteration=1, cap=10, **fields):
        content = {"status": "in_progress", "current_iteration": iteration, "max_iterations": cap}
        self.write("state/checkpoint.json", content | fields)

    def validation(self, **fields):
        report = {
            "timestamp": stamp(),
            "passed": True,
            "score": 92,
            "failed_criteria": [],
            "evidence_source": "actual_execution",
            "test_exit_code": 0,
        }
        return {key: value for key, value in (report | fields).items() if value is not ABSENT}

    def report(self, output=None, **fields):
        if output is not ABSENT:
            self.write("reports/test-output.txt", pytest_log() if output is None else output)
        self.write("reports/validation.json", self.validation(**fields))

    def report_failing(self, names, **fields):
        self.report(pytest_log(names), **{"score": 60, "test_exit_code": 1} | fields)

    def save_report_again(self):
        self.write("reports/validation.json", self.read("reports/validation.json"))

    def decide(self):
        self.result = loopjudge.decide(self.root)
        return self.result.decision or "BLOCKED"

    def judge(self, output=None, **fields):
        self.report(output, **fields)
        return self.decide()

    def play(self, rounds):
        """Judge one failing report per word; each letter is a failing test."""
        verdicts = []
        for names in rounds.split():
            self.report_failing(names)
            verdicts.append(self.decide())
        return " ".join(verdicts)

    def run(self, *arguments, **options):
        return support.loopjudge(*arguments, cwd=self.root, **options)

    @contextmanager
    def watching(self, *arguments):
        """A real watcher, ready to judge. What it printed is in `watched`."""
        log = self.root.parent / f"watch-{next(_TICKS)}.log"
        command = [*support.LOOPJUDGE, "watch", *map(str, arguments)]
        with log.open("wb") as out:
            watcher = subprocess.Popen(
                command, cwd=self.root, env=support.ENV, stdout=out, stderr=out
            )
        self.watched = lambda: log.read_text(encoding="utf-8")
        try:
            support.wait_for(lambda: "watching" in self.watched())
            yield watcher
        finally:
            watcher.terminate()
            watcher.wait(30)
        assert "Traceback" not in self.watched()
        assert "a bug in loopjudge" not in self.watched()

    @property
    def failed_checks(self):
        return [failed.check for failed in self.result.blocked]

    @property
    def decision(self):
        return json.loads(self.read("reports/decision.json") or "null")

    @property
    def phase(self):
        return self.read("state/phase.txt")

    @property
    def logged(self):
        whole_lines = (self.read("history/decision-log.jsonl") or "").split("\n")[:-1]
        return [json.loads(line)["decision"] for line in whole_lines]

    def files(self):
        return {path: path.read_bytes() for path in self.root.rglob("*") if path.is_file()}
