"""Installing the judge in an agent, and uninstalling it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import tomlkit

from loopjudge.agents.hosts import HOSTS
from loopjudge.agents.hosts.host import Host
from loopjudge.agents.install import director, evaluators, settings
from loopjudge.agents.install.backups import Backups
from loopjudge.agents.install.director import DIRECTOR
from loopjudge.agents.install.git_exclude import is_exposed
from loopjudge.agents.install.shell import render_for_typing
from loopjudge.agents.models import Change, InstallReport
from loopjudge.agents.time_limit import seconds_needed
from loopjudge.config import parse_config, read_config
from loopjudge.errors import LoopjudgeError
from loopjudge.findings.levels import parse_flags
from loopjudge.loop.commands.init import init, render_checks
from loopjudge.loop.commands.propose.checks import propose_checks
from loopjudge.loop.paths import Paths
from loopjudge.loop.read.task import read_task, suggest_task_file
from loopjudge.root import FOLDER
from loopjudge.system import files


def install(
    paths: Paths,
    agent: str,
    test_command: str | None,
    *,
    auto: bool = False,
    task_file: str | None = None,
    allow: Sequence[str] = (),
) -> InstallReport:
    """Every file is read before any is changed, so that an error leaves them all alone."""
    host, seconds = HOSTS.get(agent), seconds_needed(read_config(paths.root))
    if auto and not host:
        raise LoopjudgeError(f"--auto is for {', '.join(HOSTS)}; {agent} needs no `start`")
    if tool := evaluators.TOOLS.get(agent):
        if test_command or task_file or allow:
            raise LoopjudgeError(f"--test, --task and --allow are for a loop, not for {agent}")
        return _install_evaluator(paths, tool)
    if host and (main := settings.hooks_root(host, paths.root)) != paths.root:
        outcome = install(
            Paths(main), agent, test_command, auto=auto, task_file=task_file, allow=allow
        )
        # Codex looks for the main checkout's hooks only where the worktree has this folder too.
        (paths.root / host.settings).parent.mkdir(exist_ok=True)
        where = f"{host.title} takes a worktree's hooks from {main}, so they were installed there."
        return outcome.model_copy(update={"next": [where, *outcome.next]})
    if host:
        settings.read_settings(host, paths.root)
        files.read_editable(paths.root / host.settings)
    else:
        for name in (*director.JUDGES, *director.LEARNERS, *director.TEMPLATES):
            files.read_bytes(paths.root / name)
    values: dict[tuple[str, str], str] = {
        ("findings", kind): "note" for kind in parse_flags(allow, ())
    }
    if file := read_task(paths.root, read_config(paths.root), None, task_file, ()).file:
        values["task", "file"] = file
    given = {("checks", "test"): test_command} if test_command else {}
    if _differing(paths.config, given | values):
        files.read_editable(paths.config)
    backups = Backups(paths)
    if agent not in backups.agents:
        backups.agents.append(agent)
    changes = [*set_up(backups, test_command), *_configure(backups, values)]
    changes += (
        settings.install(host, backups, seconds, auto=auto) if host else director.install(backups)
    )
    backups.save()
    steps = _steps_for_hook(paths, host) if host else _steps_for_director(paths)
    if "test" not in read_config(paths.root).checks:
        again = render_for_typing("install", agent)
        steps = iter([f"No test command was found. Give one: {again} --test CMD", *steps])
    return InstallReport(
        agent=agent, root=str(paths.root), changes=_by_file(changes), next=list(steps)
    )


def _install_evaluator(paths: Paths, tool: evaluators.Tool) -> InstallReport:
    """An evaluator reads its tool's settings, so it needs none of the loop's files."""
    files.read_bytes(paths.root / tool.file)
    gaps = evaluators.find_gaps(tool, paths.root, read_config(paths.root))
    steps = [*(f"{gap[0].upper()}{gap[1:]}: {repair}" for gap, repair in gaps), tool.first_use]
    backups = Backups(paths)
    if tool.name not in backups.agents:
        backups.agents.append(tool.name)
    ignore = paths.folder / ".gitignore"
    had_ignore = ignore.exists()
    changes = _by_file(list(evaluators.install(tool, backups)))
    backups.save()
    if ignore.exists() and not had_ignore:  # The first save writes it.
        backups.note(ignore, before=None)
    return InstallReport(agent=tool.name, root=str(paths.root), changes=changes, next=steps)


def _by_file(changes: list[Change]) -> list[Change]:
    merged: dict[str, list[str]] = {}
    for each in changes:
        merged.setdefault(each.path, []).append(each.change)
    return [Change(path=path, change="; ".join(parts)) for path, parts in merged.items()]


def _steps_for_hook(paths: Paths, host: Host) -> Iterator[str]:
    if settings.is_shared(host, paths.root):
        yield f"The hook is in {host.shared_settings}, which you have to keep up to date yourself."
    elif is_exposed(paths.root, host.settings):
        yield f"The hook in {host.settings} names a path of this machine: keep it out of commits."
    yield host.first_use
    if advice := suggest_task_file(paths.root, read_config(paths.root)):
        yield advice
    if not settings.has_prompt_hook(host, paths.root):
        yield f"Begin a run: {render_for_typing('start')}. With `install --auto`, each prompt does."
    yield f"Give {host.title} its task. It is held until the verdict is SHIP or ABORT."


def _steps_for_director(paths: Paths) -> Iterator[str]:
    config = paths.config.relative_to(paths.root).as_posix()
    if is_exposed(paths.root, config):
        yield f"Commit {config}, or the loop's `git stash -u` takes the changes to it."
    if not (paths.root / ".claude/skills/evolving-loop").exists():
        yield "This project has no /evolving-loop of its own: it needs director-mode-lite."
    yield f"Check the set-up: {render_for_typing('doctor')}"
    yield 'Restart your agent, so that it reads the new file, and type: /evolving-loop "your task"'


def uninstall(paths: Paths, agent: str) -> InstallReport:
    backups = Backups(paths)
    main = settings.hooks_root(HOSTS[agent], paths.root) if agent in HOSTS else paths.root
    # Earlier releases installed in the worktree itself.
    if main != paths.root and agent not in backups.agents:
        return uninstall(Paths(main), agent)
    if agent in evaluators.TOOLS:
        changes = list(evaluators.uninstall(evaluators.TOOLS[agent], backups))
    elif agent == DIRECTOR:
        changes = list(director.uninstall(backups))
    else:
        changes = list(settings.uninstall(HOSTS[agent], backups))
    steps = []
    if agent in HOSTS and settings.is_shared(HOSTS[agent], paths.root):
        steps.append(f"{HOSTS[agent].shared_settings} has the hook too: remove it there by hand.")
    if agent in backups.agents:
        backups.agents.remove(agent)
        if backups.agents:
            backups.save()
        else:
            changes += take_down(backups)
            if paths.runs.is_dir():
                steps.append(f"{FOLDER}/ stays, since it holds the history of your runs.")
    return InstallReport(agent=agent, root=str(paths.root), changes=_by_file(changes), next=steps)


def set_up(backups: Backups, given: str | None) -> Iterator[Change]:
    """A test command that is given replaces the configured one; a proposed one never does."""
    paths = backups.paths
    configured = read_config(paths.root).checks
    wanted = {"test": given} if given else {}
    if not given and "test" not in configured:
        wanted = propose_checks(paths.root) | configured
    backups.expect(paths.validation.parent, paths.checkpoint.parent, paths.history)
    created = init(paths, wanted)
    for path in created:
        if path.is_file():
            backups.note(path, before=None)
            has_test = path == paths.config and wanted
            what = "the checks" if len(wanted) > 1 else "the test command"
            change = f"created, with {what} {render_checks(wanted)}" if has_test else "created"
            yield Change(path=backups.name(path), change=change)
    yield from _configure(backups, {("checks", name): command for name, command in wanted.items()})


def _configure(backups: Backups, values: dict[tuple[str, str], str]) -> Iterator[Change]:
    """Set values in config.toml, by table and key. Its comments and layout stay."""
    path = backups.paths.config
    changed = _differing(path, values)
    if not changed:
        return
    file = files.read_editable(path)
    text = _with_values(file.text, changed)
    parse_config(text, str(path))
    with backups.changing(path):
        files.write_atomic(path, file.encode(text))
    for (table, key), value in changed.items():
        what = "the test command" if key == "test" else f"[{table}] {key}"
        yield Change(path=backups.name(path), change=f"set {what} to `{value}`")


def _differing(path: Path, values: dict[tuple[str, str], str]) -> dict[tuple[str, str], str]:
    """Those of the values that config.toml does not have yet."""
    present = tomlkit.parse(files.read_text(path, errors="replace") or "")
    return {
        (table, key): value
        for (table, key), value in values.items()
        if present.get(table, {}).get(key) != value
    }


def _with_values(text: str, values: dict[tuple[str, str], str]) -> str:
    # tomlkit ends the lines that it adds with a line feed, also in a file saved on Windows.
    is_crlf = text.count("\r\n") == text.count("\n") > 0
    line_end = "\r\n" if is_crlf else "\n"
    document = tomlkit.parse(text.replace(line_end, "\n"))
    for (table, key), value in values.items():
        document.setdefault(table, tomlkit.table())[key] = value
    return tomlkit.dumps(document).replace("\n", line_end)


def take_down(backups: Backups) -> Iterator[Change]:
    """Undo `set_up`. If a loop has left a history, its configuration stays too."""
    paths = backups.paths
    folders = (paths.validation.parent, paths.checkpoint.parent, paths.history)
    is_used = any(any(folder.glob("*")) for folder in folders)
    for path in (paths.config, paths.folder / ".gitignore"):
        if backups.is_as_left(path) and not (is_used and backups.original(path) is None):
            yield Change(path=backups.name(path), change=backups.restore(path))
    backups.discard()
    if backups.made(paths.work) and [path.name for path in paths.work.glob("*")] == [".gitignore"]:
        files.remove(paths.work / ".gitignore")
    backups.remove_if_empty(*folders, paths.work, paths.folder)
