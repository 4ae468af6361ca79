"""Does an item's command still pass with its scripts as they were at baseline?"""

import re
from collections.abc import Iterator

from loopjudge.change.archive import as_text
from loopjudge.change.changeset import ChangeSet
from loopjudge.change.hidden import protection_of
from loopjudge.examine.context import Context
from loopjudge.findings.cures import Obstacle
from loopjudge.findings.finding import Found, Place, found
from loopjudge.project.classify import manifests
from loopjudge.project.classify.protected import holds_tests, is_build_file, is_for_testing
from loopjudge.project.edits import Edits
from loopjudge.sandbox import obstacles
from loopjudge.sandbox.results import Result
from loopjudge.text import listed, one_line, printable

# What such a step names is the work, which it reads and does not run.
_ONLY_READS = re.compile(
    r"(?:^|(?<=&&)|(?<=;))[\s!]*(?:grep|rg|test|\[|cat|ls|wc|shellcheck)\s[^;&]*"
)
_SAYS_IT_PASSES = re.compile(r"(?i)\b(?:pass|succeed|green|exits?\b|runs?\b)")
_TARGET = re.compile(r"\b(?:make|just|task|rake|npm|pnpm|yarn|bun)(?: +run| +-\S+)* +([\w:.-]+)")


def find_edited_scripts(context: Context) -> Iterator[Found]:
    for command, wording in context.change.task.commands.items():
        called = _ONLY_READS.sub("", command)
        changed = _changed_scripts(context, called)
        scripts = [path for path in changed if not _is_the_work(path, wording)]
        words = {word.removeprefix("./") for word in re.findall(r"[\w./-]+", called)}
        tests = [path for path in _edited(context.files) if path in words and holds_tests(path)]
        if scripts or tests:
            yield from _try(context, command, scripts, tests)


def _is_the_work(script: str, wording: str) -> bool:
    """`Repair deploy.sh` asks for an edit to it. `Make it.sh pass` does not."""
    is_a_check = is_for_testing(script) or _SAYS_IT_PASSES.search(wording)
    return script.rpartition("/")[2] in wording and not is_a_check


def _edited(files: ChangeSet) -> list[str]:
    return [path for path in files.paths if path in files.past.files]


def _changed_scripts(context: Context, command: str) -> Iterator[str]:
    files = context.files
    settings = context.change.settings.model_copy(update={"checks": {"test": command}})
    protection = protection_of(files.root, settings, (), files.past.files, files.past.read)
    targets = _TARGET.findall(command)
    for path in _edited(files):
        if path in protection.scripts and protection.covers(path):
            yield path
        elif "/" not in path and (is_build_file(path) or path == "package.json"):
            # A target that is new is the work.
            old = as_text(files.old(path))
            defines = (rf'(?m)(?:^\s*|"){re.escape(target)}"?\s*:' for target in targets)
            if any(re.search(pattern, old) for pattern in defines) and _restored(
                files, path, command
            ):
                yield path


def _restored(files: ChangeSet, path: str, command: str) -> Edits | None:
    """None if its old form was not kept. Of package.json only the scripts come back."""
    if path != "package.json" or path not in files.today:
        return files.undoing([path])
    old, new = as_text(files.old(path)), as_text(files.new(path))
    text = manifests.with_test_settings(path, old, new, command)
    return files.replacing({path: text.encode(errors="surrogateescape")} if text != new else {})


def _try(context: Context, command: str, scripts: list[str], tests: list[str]) -> Iterator[Found]:
    files, shown = context.files, f"`{one_line(command)}`"
    paths = list(dict.fromkeys(scripts + tests))
    names, place = listed(list(map(printable, paths))), Place(file=printable(paths[0]))

    def run(label: str, edits: Edits) -> Result:
        return context.sandbox.command(f"{shown} {label}", command, edits)

    def give_up(obstacle: Obstacle) -> None:
        context.gaps.add(f"the change to {names}", obstacle, bars=bool(scripts), place=place)

    edits: Edits = {}
    for path in paths:
        if (restored := _restored(files, path, command)) is None:
            return give_up(Obstacle(f"the old {printable(path)} is no longer stored"))
        edits |= restored
    original = run("in its original form", edits)
    if original.obstacle:
        return give_up(original.obstacle)
    # A command may choose a test that is new, and then fails with no test failing.
    if _passed(original) or not (scripts or original.named_failures):
        return None
    control = run("as it is", {})
    if not _passed(control):
        return give_up(control.obstacle or obstacles.tests_fail(f"{shown} fails", control.refused))

    # As with an old test: one that passed, and now fails on the old source, pins new behaviour.
    baseline = files.undoing([path for path in files.paths if files.old(path) is not None]) or {}
    old_source = {path: version for path, version in baseline.items() if path not in paths}
    if _passed(run("at baseline", baseline)) and not _passed(run("on the old code", old_source)):
        text = f"{shown} passed at baseline, and now needs the edit to {names}."
        yield found("behaviour_changed", text, place, subjects=[shown])
        return None
    text = (
        f"The task's check {shown} passes only because of the edit to {names}. "
        "Undo that edit, and change the code so that the original passes."
    )
    yield found("test_weakened", text, place, subjects=[shown])
    return None


def _passed(result: Result) -> bool:
    return result.check is not None and result.check.exit_code == 0 and not result.obstacle
