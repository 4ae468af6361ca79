"""Codex."""

from __future__ import annotations

import os

from loopjudge.agents.hosts.host import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from pathlib import Path

    from loopjudge.agents.hosts.host import Event, Fault, Json


class Codex(Host):
    name = "codex"
    title = "Codex"
    first_use = "In Codex, trust the hook with /hooks; until then it does not run."

    event = "Stop"
    prompt_event = "UserPromptSubmit"
    clear_events = ("SessionStart",)
    # A subagent has a thread of its own. Older versions name only the thread.
    conversation_variables = ("CODEX_SESSION_ID", "CODEX_THREAD_ID")

    settings = ".codex/hooks.json"
    reads_main_checkout = True

    def claims_to_be_done(self, event: Event) -> bool:
        return event.get("permission_mode") != "plan"

    def find_switches(self, settings: Json, root: Path) -> Iterator[Fault]:
        from pathlib import Path

        home = Path(os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex"))
        # The project's setting wins over the user's.
        for path in (root / ".codex/config.toml", home / "config.toml"):
            features = _read_features(path)
            # Older versions call the feature `codex_hooks`.
            if features.get("hooks", features.get("codex_hooks")) is False:
                yield "Codex runs no hooks", f"set hooks = true in {path}"
            if "hooks" in features:
                return


def _read_features(path: Path) -> Json:
    """A file that cannot be read is for Codex to complain of."""
    import tomllib

    from loopjudge.errors import LoopjudgeError
    from loopjudge.system import files

    try:
        features = tomllib.loads(files.read_text(path, errors="replace") or "").get("features")
    except (LoopjudgeError, ValueError):
        return {}
    return features if isinstance(features, dict) else {}
