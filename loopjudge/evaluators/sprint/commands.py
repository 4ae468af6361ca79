"""Which command a built-in strategy runs, and how an inline one is split."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from loopjudge.errors import InputError
from loopjudge.evaluators.sprint.config import Commands
from loopjudge.system import documents

HOW_TO_ENABLE = {
    "build": "set `commands.build`, or give package.json a `build` script.",
    "typecheck": "set `commands.typecheck`, or add a tsconfig.json.",
    "lint": "set `commands.lint`, or configure ESLint.",
    "unit-test": "set `commands.test`, or add vitest or jest to package.json.",
    "playwright": "add @playwright/test to package.json.",
}

# Quotes count only round a whole word, so `print('x')` and `C:\tools` stay as they are.
_WORD = re.compile(r""""([^"]*)"(?!\S)|'([^']*)'(?!\S)|(\S+)""")
_OPERATORS = ("&&", "||", "|", ";", ">", ">>", "<", "2>&1")


def configured_command(kind: str, commands: Commands) -> str | None:
    return {
        "build": commands.build,
        "typecheck": commands.typecheck,
        "lint": commands.lint,
        "unit-test": commands.test,
    }.get(kind)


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


def split_inline(command: str) -> list[str]:
    return ["".join(parts) for parts in _WORD.findall(command)]


def shell_operator(command: str) -> str | None:
    """The first word of an inline command that only a shell would have understood."""
    return next((bare for _, _, bare in _WORD.findall(command) if bare in _OPERATORS), None)
