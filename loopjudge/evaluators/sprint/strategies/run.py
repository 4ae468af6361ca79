"""Choosing each strategy's command, and running it."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from loopjudge.config import read_config
from loopjudge.errors import InputError
from loopjudge.evaluators.sprint.read.config import BUILT_IN, SUITES, BoberConfig, Strategy
from loopjudge.evaluators.sprint.read.contracts import Contract
from loopjudge.evaluators.sprint.results import StrategyResult
from loopjudge.evaluators.sprint.strategies.api import check_api
from loopjudge.evaluators.sprint.strategies.outcomes import cannot_run, judge_command
from loopjudge.evaluators.sprint.strategies.plugins import PluginContext, run_plugin
from loopjudge.lenient.values import kebab_case
from loopjudge.runners.read import read_log
from loopjudge.system import documents
from loopjudge.system.process import Command, run_logged
from loopjudge.system.secrets import Secrets
from loopjudge.text import numbered, printable

_EXCERPT_BYTES = 2000
# For commands of our choosing: no watch mode, no report server, and npx downloads nothing.
_UNATTENDED = {"CI": "true", "npm_config_yes": "false"}
HOW_TO_ENABLE = {
    "build": "set `commands.build`, or give package.json a `build` script.",
    "typecheck": "set `commands.typecheck`, or add a tsconfig.json.",
    "lint": "set `commands.lint`, or configure ESLint.",
    "unit-test": "set `commands.test`, or add vitest or jest to package.json.",
    "playwright": "add @playwright/test to package.json.",
}

_OPERATORS = ("&&", "||", "|", ";", ">", ">>", "<", "2>&1")


def run_strategies(
    root: Path, config: BoberConfig, contract: Contract, context: PluginContext, methods: list[str]
) -> list[StrategyResult]:
    """Run every strategy in order, even if earlier ones failed."""
    strategies, results = config.evaluator.strategies + _implied(root, config, methods), []
    limit = {"command_seconds": read_config(root).evidence.timeout_seconds}
    strategies = [strategy.model_copy(update=limit) for strategy in strategies]
    for strategy, name in zip(strategies, numbered(s.name for s in strategies), strict=True):
        if strategy.kind == "api-check":
            result = check_api(strategy, contract)
        elif strategy.kind in BUILT_IN:
            result = _run_built_in(root, strategy, config)
        else:
            result = _run_custom(root, strategy, context)
        results.append(result.model_copy(update={"strategy": name}))
    return results


def _implied(root: Path, config: BoberConfig, methods: list[str]) -> list[Strategy]:
    """A criterion's method is run even if no strategy does it. It decides that criterion only."""
    listed = {kebab_case(name) for s in config.evaluator.strategies for name in (s.type, s.name)}
    return [
        Strategy(type=kind, required=False)
        for kind in BUILT_IN
        if kind in methods and kind not in listed
        if config.commands.of(kind) or detect_command(kind, root)
    ]


def _run_built_in(root: Path, strategy: Strategy, config: BoberConfig) -> StrategyResult:
    if command := config.commands.of(strategy.kind):
        return _run(root, strategy, command, command, {})
    if command := detect_command(strategy.kind, root):
        return _run(root, strategy, command, command, _UNATTENDED)
    ignored = " A built-in type ignores an inline `command`." if strategy.command else ""
    return cannot_run(strategy, HOW_TO_ENABLE[strategy.kind] + ignored)


def _run_custom(root: Path, strategy: Strategy, context: PluginContext) -> StrategyResult:
    found = run_plugin(root, strategy, context)
    if isinstance(found, StrategyResult):
        return found
    if strategy.command is None:
        return cannot_run(strategy, found)
    program, *arguments = strategy.command.split()
    # Without a shell, Windows finds neither npm.cmd nor a path relative to the child's folder.
    located = str(root / program) if os.path.dirname(program) else program
    result = _run(
        root, strategy, [shutil.which(located) or located, *arguments], strategy.command, {}
    )
    details = result.details
    if strategy.plugin:
        details += f" The command ran instead of the plugin: {found}"
    details += shell_remark(strategy.command)
    return result.model_copy(update={"details": details})


def _run(
    root: Path, strategy: Strategy, command: Command, shown: str, env: dict[str, str]
) -> StrategyResult:
    with tempfile.TemporaryDirectory(prefix="loopjudge-", ignore_cleanup_errors=True) as scratch:
        log = Path(scratch, "output.txt")
        done = run_logged(
            command,
            log,
            cwd=root,
            timeout_seconds=strategy.timeout_seconds,
            env={**os.environ, **env},
        )
        read = read_log(log, root) if strategy.kind in SUITES and not done.overflowed else None
        tests = read.tests if read else None
        # Before the excerpt is cut, which could leave half a secret.
        Secrets(root).mask_file(log)
        return judge_command(strategy, shown, done, _read_excerpt(log), tests)


def _read_excerpt(log: Path) -> str:
    """Both ends of the output: compilers put what matters first, and test runners last."""
    with log.open("rb") as file:
        excerpt = file.read(2 * _EXCERPT_BYTES)
        if file.read(1):
            file.seek(-_EXCERPT_BYTES, os.SEEK_END)
            excerpt = excerpt[:_EXCERPT_BYTES] + b"\n[...]\n" + file.read(_EXCERPT_BYTES)
    return printable(excerpt.decode(errors="replace")).strip()


def detect_command(kind: str, root: Path) -> str | None:
    """What the project's own Node.js set-up offers for the strategy."""
    package = _read_package(root)
    uses = _keys(package, "dependencies") | _keys(package, "devDependencies")
    eslint_files = [*root.glob("eslint.config.*"), *root.glob(".eslintrc*")]
    candidates = (
        ("build", "build" in _keys(package, "scripts"), "npm run build"),
        ("typecheck", (root / "tsconfig.json").is_file(), "npx tsc --noEmit"),
        ("lint", bool(eslint_files) or "eslintConfig" in package, "npx eslint ."),
        ("unit-test", "vitest" in uses, "npx vitest run"),
        ("unit-test", "jest" in uses, "npx jest"),
        ("playwright", bool({"@playwright/test", "playwright"} & uses), "npx playwright test"),
    )
    return next((command for name, fits, command in candidates if name == kind and fits), None)


def _read_package(root: Path) -> dict[str, Any]:
    with suppress(InputError):
        return documents.read_object(root / "package.json") or {}
    return {}


def _keys(package: dict[str, Any], section: str) -> set[str]:
    entries = package.get(section)
    return set(entries) if isinstance(entries, dict) else set()


def shell_remark(command: str) -> str:
    """A note on any shell syntax in an inline command, which runs without a shell."""
    words, lead = command.split(), " An inline command gets no shell, so"
    if operator := next((word for word in words if word in _OPERATORS), None):
        return f"{lead} `{operator}` was only an argument."
    if any(word.startswith(("'", '"')) for word in words):
        return f"{lead} it was split at each space, and its quotes were passed on."
    return ""
