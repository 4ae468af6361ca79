"""Gemini CLI."""

from __future__ import annotations

import sys

from loopjudge.agents.hosts.host import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from pathlib import Path

    from loopjudge.agents.hosts.host import Event, Fault, Json


class Gemini(Host):
    name = "gemini"
    title = "Gemini CLI"
    first_use = "Restart Gemini CLI, and trust this folder if it asks."

    event = "AfterAgent"
    prompt_event = "BeforeAgent"
    clear_events = ("SessionEnd", "SessionStart")
    project_variable = "GEMINI_PROJECT_DIR"

    settings = ".gemini/settings.json"
    allows_comments = True
    ticks_per_second = 1000
    default_timeout_seconds = 60

    def claims_to_be_done(self, event: Event) -> bool:
        # It says this of a turn that was cut short.
        return event.get("prompt_response") != "[no response text]"

    def guard_command(self, command: str) -> str:
        """Any exit code but 0 and 1 refuses the prompt, and a Python that has moved gives 127."""
        # On Windows it uses PowerShell, which has no such code, and before version 7 no `||`.
        return command if sys.platform == "win32" else f"{command} || exit 1"

    def new_entry(self, command: str) -> Json:
        return {"hooks": [{"name": "loopjudge", "type": "command", "command": command}]}

    def find_switches(self, settings: Json, root: Path) -> Iterator[Fault]:
        switches = settings.get("hooksConfig")
        if not isinstance(switches, dict):
            return
        if switches.get("enabled") is False or "loopjudge" in str(switches.get("disabled")):
            yield "Gemini CLI has the hook disabled", "correct hooksConfig"
