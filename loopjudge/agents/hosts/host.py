"""What a host's module must say, and what most hosts have in common.

Every turn of an agent loads this package, so its modules import at the top only what Python has
loaded already. That is why `Host` is a plain class: `typing` or `dataclasses` would add a fifth
to the time of an idle hook.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from pathlib import Path
    from typing import Any

    Event = dict[str, object]
    Reply = dict[str, object]
    Json = dict[str, Any]
    Fault = tuple[str, str]
    """What is wrong, and its repair."""


class Host:
    name: str
    title: str
    first_use: str
    """What the host asks of a person before it runs a new hook."""

    # Its events.

    event: str
    """The agent's stop."""
    prompt_event: str
    clear_events: tuple[str, ...] = ()
    """What it sends when a conversation is cleared, and goes on under another id."""
    signature_field: str | None = None
    """A field of its events alone, if it also runs the hooks of another host."""
    project_variable: str | None = None
    """Tells a hook the project's folder."""
    conversation_variables: tuple[str, ...] = ()
    """Tell the agent's shell its conversation. The first that is set counts."""

    @property
    def events(self) -> tuple[str, ...]:
        return (self.event, self.prompt_event, *self.clear_events)

    def folders(self, event: Event) -> list[str]:
        """Where the agent is at work."""
        folder = event.get("cwd")
        return [folder] if isinstance(folder, str) and folder else []

    def claims_to_be_done(self, event: Event) -> bool:
        """False for a stop that says nothing about the work, such as an interruption."""
        return True

    def background_work(self, event: Event) -> list[str]:
        """A name for each thing that goes on after this stop, and will wake the agent again."""
        return []

    # Our replies.

    def render_hold(self, prompt: str, event: Event) -> Reply:
        """Makes the agent go on, with this prompt."""
        return {"decision": "block", "reason": prompt}

    def render_notice(self, message: str) -> Reply:
        """Lets the agent stop, and tells the person."""
        return {"systemMessage": message}

    def render_prompt_reply(self, notice: Reply | None) -> Reply | None:
        """Lets a person's prompt through."""
        return notice

    def render_prompt_refusal(self, message: str) -> Reply | None:
        """Turns a prompt back, where there is no other way to tell the person anything."""
        return None

    # Its settings.

    settings: str
    """The file that we write, from the project's root."""
    shared_settings: str | None = None
    """Where the host has a file for the team, besides the personal one that we write."""
    allows_comments = False
    reads_main_checkout = False
    """In a git worktree, it takes its hooks from the main checkout's file."""
    ticks_per_second = 1
    default_timeout_seconds = 600
    shapes: tuple[tuple[str, type], ...] = ()
    """What `add_settings` edits, each as a dotted key with its type, outermost first."""

    def handler_lists(self, entries: list[Any]) -> list[list[Any]]:
        """The lists of handlers among what `hooks` has for one event."""
        groups = [entry.get("hooks") for entry in entries if isinstance(entry, dict)]
        return [handlers for handlers in groups if isinstance(handlers, list)]

    def guard_command(self, command: str) -> str:
        """The command as the host should run it."""
        return command

    def new_entry(self, command: str) -> Json:
        """What to add to `hooks` for one event."""
        return {"hooks": [{"type": "command", "command": command}]}

    def adjust_stop_handler(self, handler: Json) -> None:
        """Set what it needs besides its command and its time limit."""

    def add_settings(self, settings: Json, shared: Json) -> None:
        """Set what we need besides the hooks."""

    def describe_added(self, before: Json, after: Json) -> list[str]:
        """What a person should know of `add_settings`."""
        return []

    def remove_settings(self, settings: Json, original: Json) -> None:
        """Take out what `add_settings` added to `original`."""

    # What `doctor` checks.

    def find_switches(self, settings: Json, root: Path) -> Iterator[Fault]:
        """Whatever keeps the host from running our hook."""
        yield from ()

    def find_cap(self, handler: Json, layers: list[Json], rounds: int) -> tuple[object, str]:
        """How often in a row it lets a hook hold the agent, if it has a limit, and the repair."""
        return None, ""


def prune(table: Json, key: str, original: Json) -> None:
    """Remove a key that we added and have now emptied."""
    if key in table and not table[key] and key not in original:
        del table[key]
