"""Making loopjudge the DECIDE phase of director-mode-lite's `/evolving-loop`."""

import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from loopjudge.agents.install import git_exclude, shell, thin
from loopjudge.agents.install.backups import Backups
from loopjudge.agents.models import Change
from loopjudge.loop.paths import Paths
from loopjudge.loop.read.inputs import read_inputs
from loopjudge.root import FOLDER
from loopjudge.system import files

DIRECTOR = "director-mode"

_AGENT_FILES = (".claude/agents/{}.md", ".codex/agents/{}.toml", ".grok/agents/{}.md")
JUDGES = tuple(name.format("completion-judge") for name in _AGENT_FILES)
LEARNERS = tuple(name.format("experience-extractor") for name in _AGENT_FILES)
# After FIX the loop runs a skill made from one of these, and neither reads decision.json.
TEMPLATES = tuple(f"{FOLDER}/templates/{role}-template.md" for role in ("executor", "fixer"))
_READ_DECISION = f"""
## The judge's instructions

Before anything else, read `{FOLDER}/reports/decision.json`, if it is there.
After FIX or EVOLVE, do what `.next_action.instructions` says. It names what the report does not.
""".encode()

# LEARN refuses to run unless the validator's report says that tests were run, and only one of the
# loop's two drivers asks the validator to say so. We ran the tests, and decision.json says so.
_THEIR_SOURCE = (b".evidence_source", b"validation.json")
_OUR_SOURCE = (b".evidence_summary.validation_source", b"decision.json")
_BETWEEN = rb"""( // \\?"none\\?"' \S*reports/)"""
_OWNER = "director-mode-lite's install.sh"

_DESCRIPTION = (
    "The DECIDE phase of /evolving-loop. Use once the validator has written validation.json. "
    "Runs loopjudge, which writes reports/decision.json with SHIP, FIX, EVOLVE or ABORT."
)
_INSTRUCTIONS = """\
You do not judge. loopjudge does, and it writes `reports/decision.json` itself. Write and edit no
file, even if your prompt tells you to, and never run `loopjudge override`.

Run this once, in the project. It runs the tests, so give it the longest time limit that you can:

```sh
{command}
```

If that program is not on this machine, run `loopjudge decide --once`. If the time runs out, run it
once more. The exit codes 0, 3, 10, 11 and 12 are answers, not errors.

Reply with the lines that it printed, word for word, even if your prompt asks for fewer.

- `Decision:` starts a verdict. After FIX or EVOLVE, add: "Have the next phase follow
  `.next_action.instructions` in reports/decision.json." Otherwise add nothing.
- `Blocked:` means that there is no verdict. Add: "Do not route on decision.json. Make the repair
  named above, repeat VALIDATE, then DECIDE again."
- After anything else, reply `FAIL DECIDE:` and the error. Never make a verdict up.

{mark}
"""


def _reading(content: bytes, old: tuple[bytes, bytes], new: tuple[bytes, bytes]) -> bytes:
    pattern = re.escape(old[0]) + _BETWEEN + re.escape(old[1])
    return re.sub(pattern, lambda found: new[0] + found[1] + new[1], content)


def asks_the_validator(learner: bytes) -> bool:
    return _reading(learner, _THEIR_SOURCE, _OUR_SOURCE) != learner


def _edited(name: str, content: bytes) -> bytes:
    if name in TEMPLATES:
        return _unedited(content) + _READ_DECISION
    return _reading(content, _THEIR_SOURCE, _OUR_SOURCE)


def _unedited(content: bytes) -> bytes:
    return _reading(content, _OUR_SOURCE, _THEIR_SOURCE).replace(_READ_DECISION, b"")


def judges_in(root: Path) -> list[str]:
    """Claude Code's is always needed: it also overrides a plugin's agent."""
    return [JUDGES[0], *(name for name in JUDGES[1:] if (root / name).exists())]


def is_mid_round(paths: Paths) -> bool:
    """The loop is running, and will read the decision only after its next report."""
    checkpoint = read_inputs(paths, str).checkpoint
    if checkpoint is None or checkpoint.status != "in_progress":
        return False
    return any(thin.is_thin(files.read_text(paths.root / name)) for name in JUDGES)


def install(backups: Backups) -> Iterator[Change]:
    paths = backups.paths
    command = shell.render_command("decide", "--once")
    for name in judges_in(paths.root):
        yield from thin.swap_in(backups, name, partial(render_agent, name), command, _OWNER)
        yield from _shielded(paths.root, name)
    for name in (*LEARNERS, *TEMPLATES):
        content = files.read_bytes(paths.root / name) or b""
        if content and (wanted := _edited(name, content)) != content:
            with backups.changing(paths.root / name):
                files.write_atomic(paths.root / name, wanted)
            what = "our instructions" if name in TEMPLATES else "the evidence's source"
            yield Change(path=name, change=f"reads {what} from decision.json")
        if backups.is_as_left(paths.root / name):
            yield from _shielded(paths.root, name)
    if not paths.archive.is_dir():
        backups.expect(paths.archive)
        with files.writing(paths.archive):
            paths.archive.mkdir()
        yield Change(
            path=backups.name(paths.archive), change="created, for earlier rounds' reports"
        )
    kept = [paths.config, paths.validation, paths.checkpoint, paths.journal(1)]
    names = [
        name for name in map(backups.name, kept) if not git_exclude.is_tracked(paths.root, name)
    ]
    is_at_risk = any(git_exclude.is_exposed(paths.root, name) for name in names)
    if is_at_risk and (how := git_exclude.exclude(paths.root, FOLDER)):
        yield Change(path=FOLDER, change=f"{how} against `git stash -u`")


def _shielded(root: Path, name: str) -> Iterator[Change]:
    if how := git_exclude.shield(root, name):
        yield Change(path=name, change=f"{how} against `git stash -u`")


def uninstall(backups: Backups) -> Iterator[Change]:
    paths = backups.paths
    for name in JUDGES:
        yield from thin.swap_out(backups, name, partial(render_agent, name), _OWNER)
    for name in (*LEARNERS, *TEMPLATES):
        path = paths.root / name
        content = files.read_bytes(path) or b""
        if (original := _unedited(content)) != content:
            files.write_atomic(path, original)
            yield Change(path=name, change="restored")
        backups.forget(path)
    for name in (*JUDGES, *LEARNERS, *TEMPLATES):
        git_exclude.unshield(paths.root, name)
    git_exclude.unexclude(paths.root, FOLDER)
    folder = (paths.root / JUDGES[0]).parent
    backups.remove_if_empty(paths.archive, folder, folder.parent)


def render_agent(name: str, command: str) -> str:
    """The file for `name`, in the form that its folder's host reads."""
    instructions = _INSTRUCTIONS.format(command=command, mark=thin.render_mark(DIRECTOR))
    fields = {"name": "completion-judge", "description": _DESCRIPTION}
    if name.endswith(".toml"):
        fields["developer_instructions"] = instructions
        # A JSON string is a TOML string too.
        return "".join(f"{k} = {json.dumps(v, ensure_ascii=False)}\n" for k, v in fields.items())
    if name.startswith(".claude/"):
        fields |= {"tools": "Bash", "model": "haiku", "maxTurns": "5"}
    front_matter = "".join(f"{key}: {value}\n" for key, value in fields.items())
    return f"---\n{front_matter}---\n\n{instructions}"
