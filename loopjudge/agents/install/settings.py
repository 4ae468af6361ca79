"""Adding our hooks to an agent's settings, and removing them. Everything else stays."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from loopjudge.agents.hosts.host import Host
from loopjudge.agents.install import shell
from loopjudge.agents.install.backups import Backups
from loopjudge.agents.install.git_exclude import is_tracked, shield, unshield
from loopjudge.agents.install.handlers import (
    Json,
    our_handlers,
    timeout_seconds,
    with_hooks,
    without_hooks,
)
from loopjudge.agents.models import Change
from loopjudge.errors import InputError, MalformedError
from loopjudge.root import main_checkout
from loopjudge.system import documents, files, splice


def hooks_root(host: Host, root: Path) -> Path:
    """The project whose hooks the host runs when it works in `root`."""
    main = main_checkout(root) if host.reads_main_checkout else None
    return Path(main) if main else root


def read_settings(host: Host, root: Path) -> Json:
    try:
        return _read(host, root / host.settings)
    except InputError as error:
        is_malformed = isinstance(error, MalformedError) and not host.allows_comments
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
    root = hooks_root(host, root)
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
    root = backups.paths.root
    present, shared = read_settings(host, root), read_shared_settings(host, root)
    # A prompt hook that is there stays, with or without `auto`.
    events = _events_to_hook(host, shared, with_prompt=auto or has_prompt_hook(host, root))
    if not events:
        return
    command = host.guard_command(shell.render_command("hook", host.name))
    wanted = with_hooks(host, present, shared, events, command, seconds)
    if wanted != present:
        path = root / host.settings
        was_there = any(our_handlers(host, present, event) for event in host.events)
        if was_there and not backups.is_as_left(path):
            _withdraw(host, backups, present)  # So that the new backup has the user's edits alone.
        with backups.changing(path):
            documents.edit_json(path, wanted)
        changes = [f"{'updated' if was_there else 'added'} the {events[0]} hook `{command}`"]
        if events[1:]:
            changes.append(f"also for {', '.join(events[1:])}")
        changes += host.describe_added(present, wanted)
        yield Change(path=host.settings, change=", ".join(changes))
    is_personal = host.shared_settings and not is_tracked(root, host.settings)
    if is_personal and (how := shield(root, host.settings)):
        yield Change(path=host.settings, change=how)


def _events_to_hook(host: Host, shared: Json, *, with_prompt: bool) -> list[str]:
    """Where the team's file has our stop hook, only the prompt hook is left to add."""
    events = [host.prompt_event] if our_handlers(host, shared) else list(host.events)
    if not with_prompt:
        events.remove(host.prompt_event)
    return [event for event in events if not our_handlers(host, shared, event)]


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
    rest = without_hooks(host, present, original)
    if rest != present:
        documents.edit_json(path, rest)
    return rest != present


def parse_settings(host: Host, content: bytes | None, source: str) -> Json:
    """The settings, if they have a shape that we can add to."""
    text = files.decode(content or b"")
    if host.allows_comments:
        text = splice.without_comments(text)
    settings = documents.parse_json(text, source) if text.strip() else {}
    if not isinstance(settings, dict):
        raise InputError(f"{source}: must hold a JSON object")
    event_lists = [(f"hooks.{event}", list) for event in host.events]
    for place, kind in [("hooks", dict), *event_lists, *host.shapes]:
        outer, _, key = place.rpartition(".")
        table = settings.get(outer, {}) if outer else settings
        if key in table and not isinstance(table[key], kind):
            expected = "an object" if kind is dict else "a list"
            raise InputError(f"{source}: `{place}` must be {expected}")
    return settings
