"""Giving a run its test command, in a project that had no tests when the hook was installed."""

from loopjudge.config import read_config
from loopjudge.loop.commands.init import add_checks
from loopjudge.loop.commands.propose.checks import propose_checks
from loopjudge.loop.model.records import Cured
from loopjudge.loop.paths import Paths
from loopjudge.loop.store.locking import opened, write_reply_cache


def adopt_checks(paths: Paths) -> dict[str, str]:
    """Add the proposed checks to config.toml and to the open run. Empty if there are no tests."""
    proposed = propose_checks(paths.tree)
    if not proposed:
        return {}
    with opened(paths, lambda _: None) as journal:
        configured = read_config(paths.root).checks
        checks = {
            name: command
            for name, command in proposed.items()
            if name == "test" or not (name in configured or command in configured.values())
        }
        add_checks(paths, checks)
        if pinned := journal.run.settings:
            settings = pinned.model_copy(update={"checks": pinned.checks | checks})
            journal.append(Cured(settings=settings))
            write_reply_cache(journal)
    return checks
