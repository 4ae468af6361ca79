"""Checking our stop hook in one host."""

from collections.abc import Iterator
from pathlib import Path

from loopjudge.agents.doctor.installed import program_faults, reinstall
from loopjudge.agents.hosts.host import Host
from loopjudge.agents.install.handlers import Json, our_handlers, timeout_seconds
from loopjudge.agents.install.settings import hooks_root, read_settings, read_shared_settings
from loopjudge.agents.models import Diagnosis, failure, success, warning
from loopjudge.agents.time_limit import seconds_for_checks, seconds_needed
from loopjudge.config.loop import Settings
from loopjudge.errors import LoopjudgeError


def diagnose_hook(
    root: Path, host: Host, was_installed: bool, settings: Settings, rounds: int
) -> list[Diagnosis]:
    try:
        own = read_settings(host, hooks_root(host, root))
        shared = read_shared_settings(host, root)
    except LoopjudgeError as error:
        return [(failure if was_installed else warning)(host.name, str(error), "fix the file")]
    handlers = our_handlers(host, own) + our_handlers(host, shared)
    if not handlers:
        gone = failure(host.name, f"our hook is gone from {host.settings}", reinstall(host.name))
        return [gone] if was_installed else []
    switches = host.find_switches(shared | own, root)
    faults = [
        *_handler_faults(host, handlers, settings),
        *(failure(host.name, reason, repair) for reason, repair in switches),
        *_cap_faults(host, handlers[0], [own, shared], rounds),
    ]
    return faults or [success(host.name, f"the {host.event} hook of {host.title} is installed")]


def _handler_faults(host: Host, handlers: list[Json], settings: Settings) -> Iterator[Diagnosis]:
    if len({handler["command"] for handler in handlers}) > 1:
        reason = f"{host.title} has our hook more than once, so one stop costs several rounds"
        yield failure(host.name, reason, "remove all but one of them")
    yield from program_faults(host.name, "the hook", handlers[0]["command"])
    given, needed = timeout_seconds(host, handlers[0]), seconds_needed(settings)
    repair = f"{reinstall(host.name)}, or raise `timeout` by hand"
    if given < (least := seconds_for_checks(settings)):
        reason = f"the hook's time limit is below the {least} s that the checks may take in total"
        yield failure(host.name, reason, repair)
    elif given < needed:
        what = "the grader" if settings.task.write_exam else "proof_seconds"
        reason = f"the hook's time limit is below {needed} s, so it may cut {what} short"
        yield warning(host.name, reason, repair)


def _cap_faults(host: Host, handler: Json, layers: list[Json], rounds: int) -> Iterator[Diagnosis]:
    cap, repair = host.find_cap(handler, layers, rounds)
    # The last round needs no hold after it.
    if isinstance(cap, int) and cap < rounds - 1:
        reason = f"{host.title} has a cap of {cap} holds in a row, below our {rounds} rounds"
        yield failure(host.name, reason, f"{repair} in {host.settings}")
