"""The scripts of a package.json."""

import json
import re

from loopjudge.loop.commands.propose.folder import Commands, Folder

_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_TYPE_CHECKS = ("typecheck", "type-check", "check-types", "check:types", "test:types", "tsc")
# The first word of a script, after `CI=1` and the like.
_PROGRAM = re.compile(r"\s*\(?\s*(?:\w+=\S*\s+)*([^\s;&|]*)")
_SHELL_BUILTINS = ("cd", "echo", "exit", "export", "set", "if", "for", ".")
_DRIVES_A_BROWSER = re.compile(r"\b(?:playwright|cypress)\b")


def propose(folder: Folder) -> Commands:
    scripts = _scripts(folder)
    test = _run(folder, scripts, "test") or _run(folder, scripts, "test:unit")
    named = (_run(folder, scripts, name) for name in _TYPE_CHECKS)
    types = next(filter(None, named), None) or _tsc(folder) or _run(folder, scripts, "build")
    return Commands(test, types, needs_app=_needs_app(folder, scripts.get("test", "")))


def _scripts(folder: Folder) -> dict[str, str]:
    try:
        scripts = json.loads(folder.text("package.json"))["scripts"].items()
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}
    return {name: script for name, script in scripts if isinstance(script, str) and script.strip()}


def _run(folder: Folder, scripts: dict[str, str], name: str) -> str | None:
    script = scripts.get(name)
    # `npm init` writes a test script that only says so.
    if script is None or "no test specified" in script or not _is_installed(folder, script):
        return None
    manager = _manager(folder)
    if manager is None:
        return None
    # `bun test` is bun's own runner, and not the script.
    return f"{manager} test" if name == "test" and manager != "bun" else f"{manager} run {name}"


def _manager(folder: Folder) -> str | None:
    """The lock file's. npm can run the scripts of packages that another manager installed."""
    own = (name for up in folder.upward() for lock, name in _MANAGERS.items() if up.has(lock))
    return next(filter(folder.can_start, (*own, "npm")), None)


def _is_installed(folder: Folder, script: str) -> bool:
    found = _PROGRAM.match(script)
    program = found[1] if found else ""
    if not program or program in _SHELL_BUILTINS or folder.can_start(program):
        return True
    # Yarn's Plug'n'Play has no node_modules to look in.
    return _has_program(folder, program) or any(up.has(".pnp.cjs") for up in folder.upward())


def _has_program(folder: Folder, name: str) -> bool:
    return any((up.path / "node_modules/.bin" / name).exists() for up in folder.upward())


def _tsc(folder: Folder) -> str | None:
    settings = folder.text("tsconfig.json")
    # Vite's tsconfig.json only refers to others, so a plain `tsc` would check no file.
    if not settings or '"references"' in settings:
        return None
    return "npx tsc --noEmit" if _has_program(folder, "tsc") and folder.can_start("npx") else None


def _needs_app(folder: Folder, script: str) -> bool:
    if _DRIVES_A_BROWSER.search(script):
        return True
    # A workspace's top may only hand over to one package, as in `npm run test -w frontend`.
    for name in re.findall(r"(?:--filter|--workspace|--prefix|-w)[ =]([\w./-]+)", script):
        if _DRIVES_A_BROWSER.search(
            _scripts(Folder(folder.root, folder.path / name)).get("test", "")
        ):
            return True
    return False
