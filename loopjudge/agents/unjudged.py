"""Telling a person that their conversation is not judged, in a host that shows no notices."""

import hashlib

from loopjudge.agents.hosts.host import Host
from loopjudge.agents.reply import Reply
from loopjudge.errors import LoopjudgeError
from loopjudge.loop.paths import Paths
from loopjudge.loop.store.journal import Journal
from loopjudge.system import files
from loopjudge.system.work import work_folder

_REMEMBERED = 100


def refuse_once(host: Host, paths: Paths, conversation: str | None, notice: str) -> Reply | None:
    """Turn the prompt back with the notice. Sent again, it goes through."""
    message = f"loopjudge: {notice} To go on without a verdict, send your prompt again."
    refusal = host.render_prompt_refusal(message)
    if refusal is None:
        return None
    try:
        run = Journal.read(paths).run
        is_judged = run.holds_agent and run.session in (None, conversation)
        is_news = not is_judged and _remember(paths, f"{run.number} {conversation}")
    except LoopjudgeError:
        return None  # A refusal that is not remembered would stop every prompt.
    return refusal if is_news else None


def _remember(paths: Paths, listener: str) -> bool:
    """False if they were told before."""
    path = work_folder(paths.root) / "told"
    told = (files.read_text(path) or "").split()
    name = hashlib.sha256(listener.encode(errors="replace")).hexdigest()[:16]
    if name in told:
        return False
    files.write_atomic(path, "\n".join([*told[-_REMEMBERED:], name]), flush=False)
    return True
