"""Adding our hooks to an agent's settings, and removing them. Everything else stays."""

import copy
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from loopjudge.agents.hosts import CAP_VARIABLE, CLAUDE, CURSOR, GEMINI, Host
from loopjudge.agents.install import shell
from loopjudge.agents.install.backups import Backups
from loopjudge.agents.install.git_exclude import is_tracked, shield, unshield
from loopjudge.agents.models import Change
from loopjudge.errors import InputError, MalformedError
from loopjudge.system import documents, files

Json = dict[str, Any]

# Ten rounds, each after four blocked attempts: the most that the default rule can hold.
_LIFTED_CAP = "50"
_OTHER_HOOK_SECONDS = 30
# What only a person may do. Claude Code refuses these to the agent.
_DENIED = [
    "Bash(*loopjudge override*)",
    "Bash(*loopjudge start*--force*)",
    "Bash(*loopjudge start*--allow*)",
    "Bash(*loopjudge verify*--allow*)",
]


def read_settings(host: Host, root: Path) -> Json:
    try:
        return _read(host, root / host.settings)
    except InputError as error:
        is_malformed = isinstance(error, MalformedError)
        advice = ": it must be plain JSON, without comments" if is_malformed else ""
        raise InputError(f"{error}. The file was left alone{advice}.") from None


def read_shared_settings(host: Host, root: Path) -> Json:
    """We never change the team's file, so one that cannot be read counts as empty."""
    with suppress(InputError):
        return _read(host, root / host.shared_settings) if host.shared_settings else {}
    return {}


def is_shared(host: Host, root: Path) -> bool:
    """Whether the team's file has our hook. A second one would judge each stop twice."""
    return bool(our_handlers(host, read_shared_settings(host, root)))


def read_time_limit(host: Host, root: Path) -> float | None:
    """The seconds that the host gives our hook; None if the project's files do not say."""
    handlers = our_handlers(host, read_shared_settings(host, root))
    with suppress(InputError):
        handlers += our_handlers(host, read_settings(host, root))
    limits = [timeout_seconds(host, handler) for handler in handlers]
    return min((limit for limit in limits if limit > 0), default=None)


def _read(host: Host, path: Path) -> Json:
    return parse_settings(host, files.read_bytes(path), str(path))


def has_prompt_hook(host: Host, root: Path) -> bool:
    layers = (read_settings(host, root), read_shared_settings(host, root))
    return any(our_handlers(host, layer, host.prompt_event) for layer in layers)


def install(host: Host, backups: Backups, seconds: int, *, auto: bool) -> Iterator[Change]:
    """A prompt hook that is there stays, with or without `auto`."""
    root = backups.paths.root
    path, present = root / host.settings, read_settings(host, root)
    shared, auto = read_shared_settings(host, root), auto or has_prompt_hook(host, root)
    events = [event for event in host.events if auto or event != host.prompt_event]
    if is_shared(host, root):
        events = [event for event in events if event == host.prompt_event]
    events = [event for event in events if not our_handlers(host, shared, event)]
    if not events:
        return
    command = shell.render_command("hook", host.name)
    lift_cap = host is CLAUDE and CAP_VARIABLE not in _variables(shared)
    wanted = with_hooks(host, present, events, command, seconds, lift_cap=lift_cap)
    if wanted != present:
        was_there = any(our_handlers(host, present, event) for event in host.events)
        if was_there and not backups.is_as_left(path):
            _withdraw(host, backups, present)  # So that the new backup has the user's edits alone.
        with backups.changing(path):
            documents.edit_json(path, wanted)
        change = f"{'updated' if was_there else 'added'} the {events[0]} hook `{command}`"
        if events[1:]:
            change += f", also for {', '.join(events[1:])}"
        if host is CLAUDE and _denied(wanted) != _denied(present):
            change += ", denied the agent `override`, `start --force` and `--allow`"
        if (cap := _variables(wanted).get(CAP_VARIABLE)) != _variables(present).get(CAP_VARIABLE):
            change += f", and set {CAP_VARIABLE} to {cap}"
        yield Change(path=host.settings, change=change)
    is_personal = host.shared_settings and not is_tracked(root, host.settings)
    if is_personal and (how := shield(root, host.settings)):
        yield Change(path=host.settings, change=how)


def _variables(settings: Json) -> Json:
    variables = settings.get("env")
    return variables if isinstance(variables, dict) else {}


def _denied(settings: Json) -> list[Any]:
    rules: list[Any] = settings.get("permissions", {}).get("deny", [])
    return rules


def uninstall(host: Host, backups: Backups) -> Iterator[Change]:
    root = backups.paths.root
    path = root / host.settings
    if backups.is_as_left(path):
        yield Change(path=host.settings, change=backups.restore(path))
    elif our_handlers(host, present := read_settings(host, root)) or backups.knows(path):
        if _withdraw(host, backups, present):
            yield Change(path=host.settings, change="removed our entries, and kept the rest")
        backups.forget(path)
    if host.shared_settings:
        unshield(root, host.settings)
    backups.remove_if_empty(path.parent)


def _withdraw(host: Host, backups: Backups, present: Json) -> bool:
    path = backups.paths.root / host.settings
    original = parse_settings(host, backups.original(path), str(path))
    rest = without_hook(host, present, original)
    if rest != present:
        documents.edit_json(path, rest)
    return rest != present


def parse_settings(host: Host, content: bytes | None, source: str) -> Json:
    """The settings, if they have a shape that we can add to."""
    text = files.decode(content or b"")
    settings = documents.parse_json(text, source) if text.strip() else {}
    if not isinstance(settings, dict):
        raise InputError(f"{source}: must hold a JSON object")
    for key in ("hooks", "env", "permissions") if host is CLAUDE else ("hooks",):
        if not isinstance(settings.get(key, {}), dict):
            raise InputError(f"{source}: `{key}` must be an object")
    for event in host.events:
        if not isinstance(settings.get("hooks", {}).get(event, []), list):
            raise InputError(f"{source}: `hooks.{event}` must be a list")
    if host is CLAUDE and not isinstance(_denied(settings), list):
        raise InputError(f"{source}: `permissions.deny` must be a list")
    return settings


def _is_ours(host: Host, handler: object) -> bool:
    command = handler.get("command") if isinstance(handler, dict) else None
    ours = rf"""\bloopjudge(\.exe)?["']?\s+hook\s+{host.name}\b"""
    return isinstance(command, str) and re.search(ours, command) is not None


def _handler_lists(host: Host, settings: Json, event: str) -> list[list[Any]]:
    """Cursor lists handlers under the event; the others put them in groups."""
    listed = settings.get("hooks", {}).get(event, [])
    if host is CURSOR:
        return [listed]
    groups = [group.get("hooks") for group in listed if isinstance(group, dict)]
    return [handlers for handlers in groups if isinstance(handlers, list)]


def our_handlers(host: Host, settings: Json, event: str | None = None) -> list[Json]:
    """By default, those for the stop."""
    lists = _handler_lists(host, settings, event or host.event)
    return [handler for handlers in lists for handler in handlers if _is_ours(host, handler)]


def timeout_seconds(host: Host, handler: Json) -> float:
    given = handler.get("timeout")
    if isinstance(given, int | float):
        return given / host.ticks_per_second
    return host.default_timeout_seconds


def with_hooks(
    host: Host, settings: Json, events: list[str], command: str, seconds: int, *, lift_cap: bool
) -> Json:
    """The settings with our handlers. One that is there is brought up to date in its place."""
    settings = copy.deepcopy(settings)
    if host is CURSOR:
        settings.setdefault("version", 1)
    for event in events:
        if not our_handlers(host, settings, event):
            listed = settings.setdefault("hooks", {}).setdefault(event, [])
            listed.append(_new_entry(host, command))
        needed = seconds if event == host.event else _OTHER_HOOK_SECONDS
        for handler in our_handlers(host, settings, event):
            handler["command"] = command
            if "timeout" not in handler or timeout_seconds(host, handler) < needed:
                handler["timeout"] = needed * host.ticks_per_second
            if host is CURSOR and event == host.event:
                handler["loop_limit"] = None
    if lift_cap:
        settings.setdefault("env", {}).setdefault(CAP_VARIABLE, _LIFTED_CAP)
    if host is CLAUDE:
        rules = settings.setdefault("permissions", {}).setdefault("deny", [])
        rules += [rule for rule in _DENIED if rule not in rules]
    return settings


def _new_entry(host: Host, command: str) -> Json:
    if host is CURSOR:
        return {"command": command}
    name = {"name": "loopjudge"} if host is GEMINI else {}
    return {"hooks": [{**name, "type": "command", "command": command}]}


def without_hook(host: Host, settings: Json, original: Json) -> Json:
    """The settings without what we added to `original`."""
    settings = copy.deepcopy(settings)
    hooks = settings.get("hooks", {})
    for event in host.events:
        for handlers in _handler_lists(host, settings, event):
            if any(_is_ours(host, handler) for handler in handlers):
                handlers[:] = [handler for handler in handlers if not _is_ours(host, handler)]
                if not handlers:
                    hooks[event] = [group for group in hooks[event] if not _holds(group, handlers)]
        _prune(hooks, event, original.get("hooks", {}))
    _prune(settings, "hooks", original)
    if host is CLAUDE and settings.get("env", {}).get(CAP_VARIABLE) == _LIFTED_CAP:
        if CAP_VARIABLE not in original.get("env", {}):
            del settings["env"][CAP_VARIABLE]
        _prune(settings, "env", original)
    if host is CLAUDE and (rules := _denied(settings)):
        rules[:] = [rule for rule in rules if rule not in _DENIED or rule in _denied(original)]
        _prune(settings["permissions"], "deny", original.get("permissions", {}))
        _prune(settings, "permissions", original)
    return settings


def _holds(group: object, handlers: list[Any]) -> bool:
    return isinstance(group, dict) and group.get("hooks") is handlers


def _prune(table: Json, key: str, original: Json) -> None:
    if key in table and not table[key] and key not in original:
        del table[key]
