"""The scripts of a package.json."""

import json
import re

from loopjudge.loop.commands.propose.folder import Commands, Folder

_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_TYPE_CHECKS = ("typecheck", "type-check", "check-types", "check:types", "test:types", "tsc")
# The first word of a script, after `CI=1` and the like.
_PROGRAM = re.compile(r"\s*\(?\s*(?:\w+=\S*\s+)*([^\s;&|]*)")
SHELL_BUILTINS = ("cd", "echo", "exit", "export", "set", "if", "for", ".")
CALLS_A_SCRIPT = re.compile(r"(?:npm|pnpm|yarn|bun) (?:run )?([\w:-]+)(?= &&|$)")
_PLAIN_TSC = re.compile(r"(?:vue-)?tsc(?: --(?:noEmit|pretty|skipLibCheck))*")
_DRIVES_A_BROWSER = re.compile(r"\b(?:playwright|cypress)\b")
# These wait for changes even with no terminal: Vitest before 3, Create React App and Angular.
_RUN_ONCE = {
    re.compile(r"\bvitest(?![\w./-])(?!.* (?:--)?run\b)"): "--run",
    re.compile(r"\b(?:react-scripts|react-app-rewired|craco) test\b"): "--watchAll=false",
    re.compile(r"\bng test\b"): "--watch=false",
}
_ALREADY_ONCE = re.compile(r"--watch(?:All)?[= ]false|--no-watch|\bCI=")


def propose(folder: Folder) -> Commands:
    scripts = _scripts(folder)
    test = _run(folder, scripts, "test") or _run(folder, scripts, "test:unit")
    named = (_run(folder, scripts, name) for name in _TYPE_CHECKS)
    types = next(filter(None, named), None) or _tsc(folder, scripts.get("build", ""))
    types = types or _run(folder, scripts, "build")
    return Commands(test, types, needs_app=_needs_app(folder, scripts.get("test", "")))


def _scripts(folder: Folder) -> dict[str, str]:
    try:
        scripts = json.loads(folder.text("package.json"))["scripts"].items()
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}
    return {name: script for name, script in scripts if isinstance(script, str) and script.strip()}


def _run(folder: Folder, scripts: dict[str, str], name: str) -> str | None:
    if name not in scripts or is_useless(folder, name):
        return None
    manager = _manager(folder)
    if manager is None:
        return None
    # `bun test` is bun's own runner, and not the script.
    command = f"{manager} test" if name == "test" and manager != "bun" else f"{manager} run {name}"
    if flag := _flag_to_run_once(scripts[name]):
        return f"{command} -- {flag}" if manager == "npm" else f"{command} {flag}"
    return command


def _flag_to_run_once(script: str) -> str | None:
    """A package manager hands a flag to the script's last step."""
    if _ALREADY_ONCE.search(script):
        return None
    last_step = re.split(r"[;&|]", script)[-1]
    return next((flag for runner, flag in _RUN_ONCE.items() if runner.search(last_step)), None)


def is_useless(folder: Folder, name: str, callers: tuple[str, ...] = ()) -> bool:
    """The package has such a script, but it cannot start or would check nothing."""
    script = _scripts(folder).get(name)
    if script is None or name in callers:
        return False
    # `npm init` writes a test script that only says so.
    if "no test specified" in script:
        return True
    if (called := CALLS_A_SCRIPT.match(script)) and is_useless(folder, called[1], (*callers, name)):
        return True
    if _PLAIN_TSC.fullmatch(script) and _only_refers(folder):
        return True
    return not _is_installed(folder, script)


def _only_refers(folder: Folder) -> bool:
    """Vite's tsconfig.json only refers to others, so a plain `tsc` checks no file."""
    settings = folder.text("tsconfig.json")
    return bool(re.search(r'"files"\s*:\s*\[\s*\]', settings)) and '"include"' not in settings


def _manager(folder: Folder) -> str | None:
    """The lock file's. npm can run the scripts of packages that another manager installed."""
    own = (name for up in folder.upward() for lock, name in _MANAGERS.items() if up.has(lock))
    return next(filter(folder.can_start, (*own, "npm")), None)


def _is_installed(folder: Folder, script: str) -> bool:
    found = _PROGRAM.match(script)
    program = found[1] if found else ""
    if not program or program in SHELL_BUILTINS or folder.can_start(program):
        return True
    # Yarn's Plug'n'Play has no node_modules to look in.
    return _has_program(folder, program) or any(up.has(".pnp.cjs") for up in folder.upward())


def _has_program(folder: Folder, name: str) -> bool:
    return any((up.path / "node_modules/.bin" / name).exists() for up in folder.upward())


def _tsc(folder: Folder, build: str) -> str | None:
    settings = folder.text("tsconfig.json")
    if not (settings and _has_program(folder, "tsc") and folder.can_start("npx")):
        return None
    if '"references"' not in settings:
        return "npx tsc --noEmit"
    # It may write files, so it is proposed only where the project's own build begins with it.
    return "npx tsc -b" if re.match(r"tsc (?:-b|--build) &&", build) else None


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
