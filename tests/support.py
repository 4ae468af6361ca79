"""Running loopjudge as a user does."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

LOOPJUDGE = [sys.executable, "-P", "-m", "loopjudge"]
AGENT_VARIABLES = ("CLAUDE", "CODEX", "GEMINI", "CURSOR", "KITTYCLAW", "PYTEST_")
ENV = {key: value for key, value in os.environ.items() if not key.startswith(AGENT_VARIABLES)}


def loopjudge(*arguments, cwd=None, stdin="", env=None):
    done = subprocess.run(
        [*LOOPJUDGE, *map(str, arguments)],
        cwd=cwd,
        input=stdin,
        env={**ENV, **(env or {})},
        capture_output=True,
        encoding="utf-8",
        timeout=180,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert "a bug in loopjudge" not in done.stderr, done.stderr
    return done


def git(root, *arguments):
    identity = ["-c", "user.name=dev", "-c", "user.email=dev@example.invalid"]
    return subprocess.run(
        ["git", *identity, "-c", "commit.gpgsign=false", *arguments],
        cwd=root,
        check=True,
        capture_output=True,
        encoding="utf-8",
    ).stdout


def require_fit(name, value):
    import jsonschema

    schema = Path(__file__).parents[1] / f"schemas/{name}.schema.json"
    jsonschema.validate(value, json.loads(schema.read_text(encoding="utf-8")))


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.01)
