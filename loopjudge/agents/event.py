"""An agent's event. Imports nothing heavy, because every turn of an agent ends here."""

import json
import os

from loopjudge.agents.hosts import HOSTS
from loopjudge.loop.store.reply_cache import may_hold_agent
from loopjudge.root import find_root, main_checkout, spare_folder

Event = dict[str, object]


def current_conversation() -> str | None:
    """The conversation whose shell we run in. With one agent inside another, it is not known."""
    found = set()
    for host in HOSTS.values():
        values = [os.environ.get(name, "").strip() for name in host.conversation_variables]
        found.update([value for value in values if value][:1])
    return found.pop() if len(found) == 1 else None


def parse_event(data: bytes) -> Event | None:
    """None if it is not a JSON object. Cursor sends a byte order mark first."""
    try:
        event = json.loads(data.decode(json.detect_encoding(data), errors="replace"))
    except (ValueError, RecursionError):
        return None
    return event if isinstance(event, dict) else None


def conversation_of(event: Event) -> str | None:
    name = event.get("conversation_id") or event.get("session_id")
    return str(name).encode(errors="replace").decode() if name else None


def kind_of(agent: str, event: Event) -> str | None:
    """`stop`, `prompt` or `clear`. None for an event that is not ours to answer."""
    host = HOSTS[agent]
    others = (other for other in HOSTS.values() if other is not host)
    is_from_another_host = any(other.signature_field in event for other in others)
    is_from_a_subagent = bool(event.get("agent_id"))
    if is_from_another_host or is_from_a_subagent:
        return None
    name = str(event.get("hook_event_name") or host.event).strip().lower()
    if name == host.event.lower():
        return "stop"
    if name == host.prompt_event.lower() and _is_from_a_person(event):
        return "prompt"
    # The same events also come when a conversation begins or ends in the usual way.
    was_cleared = "clear" in (event.get("source"), event.get("reason"))
    if was_cleared and name in map(str.lower, host.clear_events):
        return "clear"
    return None


def _is_from_a_person(event: Event) -> bool:
    """Some hosts send our own hold back as a prompt, and so do notifications of their own."""
    opening = str(event.get("prompt") or "").lstrip().removeprefix("Stop hook feedback:").lstrip()
    is_typed = event.get("source") in (None, "user", "sdk")
    return is_typed and not opening.startswith(("loopjudge:", "<task-notification>"))


def projects_at_stake(agent: str, event: Event, given: str | None) -> list[tuple[str, str]]:
    """The projects that this event may concern, the likeliest first, each with the files to judge.

    From a git worktree, those are its own project, and the main checkout's.
    """
    kind = kind_of(agent, event)
    roots = [os.path.abspath(given)] if given else map(find_root, _folders(agent, event))
    found = {root: root for root in roots if root and kind}
    if kind == "prompt" and not found:
        places = (it for one in _folders(agent, event) for it in (one, find_root(one, ".git")))
        found = {root: root for root in places if root and _had_settings(root)}
    here = find_root(_working_folder(agent, event)) if found else None
    if here and (main := main_checkout(here)):
        others = {root: root for root in found if os.path.realpath(root) != main}
        if not given or not others:
            found = {here: here, main: here} | others
    return [pair for pair in found.items() if kind == "prompt" or may_hold_agent(pair[0])]


def _had_settings(folder: str) -> bool:
    """`git clean` between two tasks must not switch the prompt hook off."""
    spare = spare_folder(folder)
    return spare is not None and os.path.isfile(os.path.join(spare, "config.toml"))


def _folders(agent: str, event: Event) -> list[str]:
    host = HOSTS[agent]
    folders = host.folders(event) or ["."]
    # The agent may have left its project with `cd`.
    project = os.environ.get(host.project_variable or "")
    return [project, *folders] if project else folders


def _working_folder(agent: str, event: Event) -> str:
    """Cursor gives no `cwd` with most events, and may start a hook outside the workspace."""
    named = HOSTS[agent].folders(event)
    return named[0] if named else "."
