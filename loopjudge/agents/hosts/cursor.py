"""Cursor."""

from __future__ import annotations

import sys

from loopjudge.agents.hosts.host import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from loopjudge.agents.hosts.host import Event, Json, Reply

_DEFAULT_CAP = 5


class Cursor(Host):
    name = "cursor"
    title = "Cursor"
    first_use = "Cursor runs the hook only in a trusted workspace."

    event = "stop"
    prompt_event = "beforeSubmitPrompt"
    # It also runs Claude Code's hooks, which would judge one stop twice.
    signature_field = "cursor_version"
    project_variable = "CURSOR_PROJECT_DIR"

    settings = ".cursor/hooks.json"
    # Cursor documents no default, so none is relied on.
    default_timeout_seconds = 0

    def folders(self, event: Event) -> list[str]:
        named = [event.get("cwd")]
        if isinstance(workspaces := event.get("workspace_roots"), list):
            named += workspaces
        return [_native(folder) for folder in named if isinstance(folder, str) and folder]

    def claims_to_be_done(self, event: Event) -> bool:
        return event.get("status") not in ("aborted", "error")

    def render_hold(self, prompt: str, event: Event) -> Reply:
        return {"followup_message": prompt}

    def render_notice(self, message: str) -> Reply:
        # Its only reply field would start another turn.
        return {}

    def render_prompt_reply(self, notice: Reply | None) -> Reply:
        return {"continue": True}

    def render_prompt_refusal(self, message: str) -> Reply:
        # It shows `user_message` only for a prompt that is stopped.
        return {"continue": False, "user_message": message}

    def handler_lists(self, entries: list[Any]) -> list[list[Any]]:
        """The handlers stand right under the event, in no groups."""
        return [entries]

    def new_entry(self, command: str) -> Json:
        return {"command": command}

    def adjust_stop_handler(self, handler: Json) -> None:
        handler["loop_limit"] = None

    def add_settings(self, settings: Json, shared: Json) -> None:
        settings.setdefault("version", 1)

    def find_cap(self, handler: Json, layers: list[Json], rounds: int) -> tuple[object, str]:
        return handler.get("loop_limit", _DEFAULT_CAP), "set loop_limit to null"


def _native(folder: str) -> str:
    """On Windows, Cursor writes `/c:/project`."""
    has_slash_before_drive = sys.platform == "win32" and folder[:3:2] == "/:"
    return folder[1:] if has_slash_before_drive else folder
