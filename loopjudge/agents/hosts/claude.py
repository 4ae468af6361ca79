"""Claude Code."""

from __future__ import annotations

import os
import re

from loopjudge.agents.hosts.host import Host, prune

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from pathlib import Path
    from typing import Any

    from loopjudge.agents.hosts.host import Event, Fault, Json, Reply

CAP_VARIABLE = "CLAUDE_CODE_STOP_HOOK_BLOCK_CAP"

_DEFAULT_CAP = 8
# Ten rounds, each after four blocked attempts: the most that the default rule can hold.
_LIFTED_CAP = "50"
# What only a person may do. Claude Code refuses these to the agent.
_PERSONAL = ("override", "start*--force", "start*--allow", "verify*--allow")
# A rule for one of its shells says nothing about the other.
_DENIED = tuple(
    f"{shell}(*loopjudge {command}*)" for shell in ("Bash", "PowerShell") for command in _PERSONAL
)
# Parts of the labels `subagent`, `workflow`, `teammate` and `cloud session`, raw or not.
_AGENT_TASKS = ("agent", "workflow", "teammate", "cloud")
_ENDED_TASKS = ("completed", "failed", "killed", "stopped", "cancelled")
# From this version, there is a way to hold that is not shown as an error of the hook.
_QUIET_HOLD = (2, 1, 163)
_VERSION = rb'[,{] ?"version": ?"(\d{1,9})\.(\d{1,9})\.(\d{1,9})'
_TRANSCRIPT_TAIL_BYTES = 65_536


class Claude(Host):
    name = "claude"
    title = "Claude Code"
    first_use = "If Claude Code is open, check that /hooks lists the hook."

    event = "Stop"
    prompt_event = "UserPromptSubmit"
    clear_events = ("SessionEnd", "SessionStart")
    project_variable = "CLAUDE_PROJECT_DIR"
    conversation_variables = ("CLAUDE_CODE_SESSION_ID",)

    settings = ".claude/settings.local.json"
    shared_settings = ".claude/settings.json"
    shapes = (("env", dict), ("permissions", dict), ("permissions.deny", list))

    def claims_to_be_done(self, event: Event) -> bool:
        is_planning = event.get("permission_mode") == "plan"
        wake_ups = _objects(event.get("session_crons"))
        waits_to_be_woken = not all(wake_up.get("recurring") for wake_up in wake_ups)
        return not (is_planning or waits_to_be_woken)

    def background_work(self, event: Event) -> list[str]:
        """Agents that are still at work, and wake-ups that repeat.

        A shell or a monitor may never end, as a dev server does not, so no other stop may come.
        """
        agents = filter(_is_an_agent, _objects(event.get("background_tasks")))
        tasks = [*agents, *_objects(event.get("session_crons"))]
        return [
            ascii(task.get("id") or task.get("command") or task)[:200]
            for task in tasks
            if task.get("status") not in _ENDED_TASKS
        ]

    def render_hold(self, prompt: str, event: Event) -> Reply:
        if _read_version(event) >= _QUIET_HOLD:
            return {"hookSpecificOutput": {"hookEventName": "Stop", "additionalContext": prompt}}
        return super().render_hold(prompt, event)

    def add_settings(self, settings: Json, shared: Json) -> None:
        # A cap that the team has chosen stands.
        if CAP_VARIABLE not in shared.get("env", {}):
            settings.setdefault("env", {}).setdefault(CAP_VARIABLE, _LIFTED_CAP)
        rules = settings.setdefault("permissions", {}).setdefault("deny", [])
        rules += [rule for rule in _DENIED if rule not in rules]

    def describe_added(self, before: Json, after: Json) -> list[str]:
        added = []
        if _denied(after) != _denied(before):
            added.append("denied the agent `override`, `start --force` and `--allow`")
        if _cap_in(after) != _cap_in(before):
            added.append(f"and set {CAP_VARIABLE} to {_cap_in(after)}")
        return added

    def remove_settings(self, settings: Json, original: Json) -> None:
        if _cap_in(settings) == _LIFTED_CAP:
            if CAP_VARIABLE not in original.get("env", {}):
                del settings["env"][CAP_VARIABLE]
            prune(settings, "env", original)
        if rules := _denied(settings):
            rules[:] = [rule for rule in rules if rule not in _DENIED or rule in _denied(original)]
            prune(settings["permissions"], "deny", original.get("permissions", {}))
            prune(settings, "permissions", original)

    def find_switches(self, settings: Json, root: Path) -> Iterator[Fault]:
        if settings.get("disableAllHooks") is True:
            yield "Claude Code runs no hooks", "remove disableAllHooks"

    def find_cap(self, handler: Json, layers: list[Json], rounds: int) -> tuple[object, str]:
        repair = f"set env.{CAP_VARIABLE} to {rounds} or more"
        caps: list[Any] = [*map(_cap_in, layers), os.environ.get(CAP_VARIABLE)]
        for given in caps:
            try:
                return int(given) or None, repair  # Zero means no cap.
            except (TypeError, ValueError, OverflowError):
                continue
        return _DEFAULT_CAP, repair


def _objects(given: object) -> list[Event]:
    entries = given if isinstance(given, list) else []
    return [entry if isinstance(entry, dict) else {"id": entry} for entry in entries]


def _is_an_agent(task: Event) -> bool:
    return any(word in str(task.get("type")).lower() for word in _AGENT_TASKS)


def _cap_in(settings: Json) -> Any:
    return settings.get("env", {}).get(CAP_VARIABLE)


def _denied(settings: Json) -> list[Any]:
    rules: list[Any] = settings.get("permissions", {}).get("deny", [])
    return rules


def _read_version(event: Event) -> tuple[int, ...]:
    """No event gives it, but each message of the transcript does. Empty if it is not known."""
    from pathlib import Path

    from loopjudge.errors import InputError
    from loopjudge.system.files import open_regular

    try:
        transcript = open_regular(Path(str(event.get("transcript_path") or "-")), None)
        if transcript is None:
            return ()
        with transcript:
            transcript.seek(max(0, transcript.seek(0, os.SEEK_END) - _TRANSCRIPT_TAIL_BYTES))
            versions = re.findall(_VERSION, transcript.read())
    except (InputError, OSError, ValueError):
        return ()
    return min((tuple(map(int, version)) for version in versions), default=())
