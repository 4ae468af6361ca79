"""Whether a failure may have kept a part of a command from running."""

import json
import re
from contextlib import suppress
from pathlib import Path

from loopjudge.errors import InputError
from loopjudge.system import files

# Options with which a runner ends at a failure, and what runners print when they have done so.
_ENDS_EARLY = re.compile(
    r"(?:^|\s)(?:--?(?:exitfirst|maxfail|fail-?fast|bail|stop-on-\w+|stepwise)\b|-[qvs]*x[qvs]*\b)"
    r"|\bunittest\b.*\s-[vbq]*f\b|\b(?:mocha|jest)\b.*\s-b\b"
    r"|\bcargo\s+(?:test|nextest)\b(?!.*--no-fail-fast)"
)
_ENDED_EARLY = re.compile(
    r"(?m)!!! (?:xdist\S* )?stopping after|^Bail out!|^\[INFO\] .*\.\.\. SKIPPED$"
    r"|^error: test failed, to rerun(?![\s\S]*^error: \d+ targets? failed)"
)
_RUNS_TESTS = re.compile(r"test|spec|jest|mocha")
_ONLY_SETS_UP = re.compile(
    r"[\s(@]*(?:$|#|\w+=\S*\s*$|(?:cd|export|source|\.|set|echo|mkdir|rm|cp|touch)\s"
    r"|.*\b(?:install|ci|sync)\b(?![./]))"
)
_MAKE_FAILED = re.compile(r"(?m)^g?make(?:\[\d+\])?: \*\*\* \[(?:\S+:\d+: )?([^\]]+)\] Error")
_SCRIPT = re.compile(r"\b(?:npm|pnpm|yarn|bun) (?:run )?(?:-\S+ )*([\w:.-]+)")
_MAX_DEPTH = 3


def may_have_ended_early(root: Path, command: str, end_of_output: str, *, is_suite: bool) -> bool:
    """In a suite's command, a step before the tests has passed. In another, any may have failed."""
    failed_targets = _MAKE_FAILED.findall(end_of_output)
    # Then the target that was asked for has not been made at all.
    if re.search(r"\bmake [\w-]", command) and set(failed_targets) - set(command.split()):
        return True
    for text in _texts(root, command, failed_targets, _MAX_DEPTH):
        *earlier, _ = [step for step in text.split("&&") if not _ONLY_SETS_UP.match(step)] or [""]
        if any(_RUNS_TESTS.search(step) or not is_suite for step in earlier):
            return True
        if is_suite and _ENDS_EARLY.search(text):
            return True
    return _ENDED_EARLY.search(end_of_output) is not None


def _texts(root: Path, command: str, targets: list[str], depth: int) -> list[str]:
    """The command, and the recipes and scripts that it leads to, with `&&` between their steps."""
    folder = root.joinpath(*re.findall(r"\bcd ([\w./-]+)", command))
    inner = []
    for target in targets:
        rule = rf"(?m)^{re.escape(target)}\s*:.*\n((?:(?:\t.*|#.*|)\n)*)"
        recipes = re.findall(rule, _read(folder / "Makefile") + "\n")
        inner += [_chained(recipe) for recipe in recipes]
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        for name in _SCRIPT.findall(command):
            scripts = json.loads(_read(folder / "package.json"))["scripts"]
            inner.append(f"{scripts[name]} && {scripts.get(f'post{name}', '')}")
    for script in (_read(folder / name) for name in re.findall(r"[\w./-]+\.sh\b", command)):
        inner.append(_chained(script) if re.search(r"(?m)^set -\w*e|sh -e", script) else script)
    deeper = (text for one in inner if depth for text in _texts(folder, one, [], depth - 1))
    return [command, *deeper]


def _chained(lines: str) -> str:
    return " && ".join(lines.replace("\\\n", " ").splitlines())


def _read(path: Path) -> str:
    with suppress(InputError):
        return (files.read_text(path) or "").replace("\r\n", "\n")
    return ""
