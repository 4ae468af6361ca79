"""Our handlers within a host's settings: finding, adding and removing them. No I/O."""

import copy
import re
from typing import Any

from loopjudge.agents.hosts.host import Host, prune

Json = dict[str, Any]

_OTHER_HOOK_SECONDS = 30


def our_handlers(host: Host, settings: Json, event: str | None = None) -> list[Json]:
    """By default, those for the stop."""
    lists = _handler_lists(host, settings, event or host.event)
    return [handler for handlers in lists for handler in handlers if _is_ours(host, handler)]


def _handler_lists(host: Host, settings: Json, event: str) -> list[list[Any]]:
    return host.handler_lists(settings.get("hooks", {}).get(event, []))


def _is_ours(host: Host, handler: object) -> bool:
    command = handler.get("command") if isinstance(handler, dict) else None
    ours = rf"""\bloopjudge(\.exe)?["']?\s+hook\s+{host.name}\b"""
    return isinstance(command, str) and re.search(ours, command) is not None


def timeout_seconds(host: Host, handler: Json) -> float:
    given = handler.get("timeout")
    if isinstance(given, int | float):
        return given / host.ticks_per_second
    return host.default_timeout_seconds


def with_hooks(
    host: Host, settings: Json, shared: Json, events: list[str], command: str, seconds: int
) -> Json:
    """The settings with our handlers. One that is there is brought up to date in its place."""
    settings = copy.deepcopy(settings)
    host.add_settings(settings, shared)
    for event in events:
        if not our_handlers(host, settings, event):
            entries = settings.setdefault("hooks", {}).setdefault(event, [])
            entries.append(host.new_entry(command))
        is_stop = event == host.event
        needed_seconds = seconds if is_stop else _OTHER_HOOK_SECONDS
        for handler in our_handlers(host, settings, event):
            handler["command"] = command
            # A longer limit that the user has set stays.
            if "timeout" not in handler or timeout_seconds(host, handler) < needed_seconds:
                handler["timeout"] = needed_seconds * host.ticks_per_second
            if is_stop:
                host.adjust_stop_handler(handler)
    return settings


def without_hooks(host: Host, settings: Json, original: Json) -> Json:
    """The settings without what we added to `original`."""
    settings = copy.deepcopy(settings)
    hooks = settings.get("hooks", {})
    for event in host.events:
        for handlers in _handler_lists(host, settings, event):
            others = [handler for handler in handlers if not _is_ours(host, handler)]
            if others == handlers:
                continue
            handlers[:] = others
            if not others:
                hooks[event] = [group for group in hooks[event] if not _holds(group, handlers)]
        prune(hooks, event, original.get("hooks", {}))
    prune(settings, "hooks", original)
    host.remove_settings(settings, original)
    return settings


def _holds(group: object, handlers: list[Any]) -> bool:
    return isinstance(group, dict) and group.get("hooks") is handlers
