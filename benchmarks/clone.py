"""A clone in which commits are checked out, tested and judged."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

STATE = ".self-evolving-loop"


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Clone:
    """A working tree that is ours to overwrite, and a folder that remembers what it showed."""

    def __init__(self, root: Path, test_command: str, setup: str | None, cache: Path) -> None:
        self.root, self.test_command, self.setup, self.cache = root, test_command, setup, cache
        self.warm_up = False
        cache.mkdir(parents=True, exist_ok=True)

    def git(self, *words: str, stdin: bytes = b"") -> bytes:
        command = ["git", "-c", "core.quotePath=false", *words]
        done = subprocess.run(command, cwd=self.root, input=stdin, capture_output=True)
        if done.returncode:
            raise RuntimeError(f"git {' '.join(words)}: {done.stderr.decode(errors='replace')}")
        return done.stdout

    def ask(self, *words: str) -> str:
        return self.git(*words).decode(errors="replace").strip()

    def check_out(self, commit: str) -> None:
        self.place(commit)
        self.git("update-ref", "--no-deref", "HEAD", commit)

    def forget_run(self) -> None:
        """Without its spare in git's folder, the run would come back."""
        for folder in (STATE, ".git/loopjudge"):
            shutil.rmtree(self.root / folder, ignore_errors=True)

    def prepare(self, commit: str) -> None:
        """Check out the commit's parent, ready for `start`."""
        self.check_out(f"{commit}^")
        (self.root / STATE).mkdir()
        config = f"[checks]\ntest = {json.dumps(self.test_command)}\n"
        (self.root / STATE / "config.toml").write_text(config)

    def place(self, commit: str, patch: bytes = b"") -> None:
        """Put the commit's files in place, with a patch on top, and leave HEAD where it is."""
        changed = self.ask("diff", "--name-only", "--no-renames", commit).splitlines()
        self.git("read-tree", "--reset", "-u", commit)
        self.git("clean", "-fdq", "--exclude", STATE)
        if patch:
            self.git("apply", "--index", "--whitespace=nowarn", stdin=patch)
            changed += self.ask("diff", "--name-only", "--no-renames", commit).splitlines()
        # Python trusts bytecode whose source has the same size and the same second.
        for path in (self.root / name for name in changed if name.endswith(".py")):
            for bytecode in path.parent.glob(f"__pycache__/{path.stem}.*.pyc"):
                bytecode.unlink()
        if self.setup:
            subprocess.run(
                self.setup, shell=True, cwd=self.root, check=True, stdout=subprocess.DEVNULL
            )

    def test(self, limit_seconds: float = 600) -> tuple[bool, str]:
        """Whether the suite passes, and what it printed."""
        with subprocess.Popen(
            self.test_command,
            shell=True,
            cwd=self.root,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as child:
            try:
                output = child.communicate(timeout=limit_seconds)[0]
            except subprocess.TimeoutExpired:
                return False, ""
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)
        return child.returncode == 0, output.decode(errors="replace")

    def suite(self, commit: str) -> dict[str, float]:
        """`green`, `seconds` and `cpu` of the commit's own suite, run without loopjudge."""
        commit = self.ask("rev-parse", commit)
        path = self.cache / f"{commit}.json"
        known = json.loads(path.read_text()) if path.exists() else {}
        if known.get("command") != self.test_command:
            self.check_out(commit)
            for _ in range(1 + self.warm_up):
                began, cpu = time.monotonic(), children_cpu()
                green = self.test()[0]
            seconds, cpu = round(time.monotonic() - began, 2), round(children_cpu() - cpu, 2)
            known = {"command": self.test_command, "green": green, "seconds": seconds, "cpu": cpu}
            path.write_text(json.dumps(known))
        return known

    def is_green(self, commit: str) -> bool:
        return bool(self.suite(f"{commit}^")["green"] and self.suite(commit)["green"])


@contextmanager
def borrowed(clone: Clone) -> Iterator[None]:
    """Work in somebody's clean clone, and leave it where it was."""
    if (clone.root / STATE).exists() or clone.ask("status", "--porcelain"):
        sys.exit(f"{clone.root} has uncommitted files or {STATE}/, which would be lost")
    head = clone.ask("branch", "--show-current") or clone.ask("rev-parse", "HEAD")
    try:
        yield
    finally:
        clone.forget_run()
        clone.place(head)
        clone.git("checkout", "--force", head)


def outcome(done: subprocess.CompletedProcess[str]) -> dict:
    try:
        result = json.loads(done.stdout)
        verdict = result["decision"] or "blocked"
    except (ValueError, KeyError):
        result, verdict = {"reasoning": (done.stdout + done.stderr).strip()[-2000:]}, "error"
    return {
        "verdict": verdict,
        "findings": result.get("findings", []),
        "proof": result.get("proof"),
        "reasoning": result.get("reasoning") or result.get("blocked"),
    }
