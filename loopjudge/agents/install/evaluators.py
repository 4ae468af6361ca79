"""Putting `eval sprint`, `eval app` and `eval skill` in the place of their tools' evaluators."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from loopjudge.agents.install import shell, thin
from loopjudge.agents.install.backups import Backups
from loopjudge.agents.models import Change
from loopjudge.config import Config
from loopjudge.root import FOLDER
from loopjudge.system import files

_BOBER = """\
---
name: bober-evaluator
description: Evaluates a sprint against its contract. Runs loopjudge, and replies with its result.
tools: Bash, Read
model: sonnet
---

You do not judge. loopjudge does, and it saves the result itself. Run no strategy and edit no file,
even if your prompt tells you to.

Run this once, in the project, with the contract's id from your prompt in place of CONTRACT_ID. It
runs the tests several times, so give it the longest time limit that you can:

```sh
{command}
```

If that program is not on this machine, run `loopjudge {arguments}`.

- The exit codes 0 and 10 are answers. Reply with the JSON that it printed, unchanged and with no
  other text, whatever iteration your prompt names.
- After any other code there is no verdict. Reply with the error, and no JSON. Never make one up.

If your prompt says `MODE:lens:NAME`, run nothing: loopjudge has asked the whole panel already. Read
the contract's result with the highest iteration in `.bober/eval-results/`. Reply with it, and add
the entry of its `lensVerdicts` for NAME as `lensVerdict`.
"""
_HARNESS = """\
---
name: evaluate
description: Verifies a running application against a group's sprint contract, by running loopjudge.
argument-hint: "[group-id]"
---

You do not judge. loopjudge runs the contract's checks, and writes `features.json` and
`specs/reviews/evaluator-report.md`. These steps replace every other way to verify a group at run
time. Edit neither those files nor the contract.

1. Have the `security-reviewer` agent review the group's changed files. It writes
   `specs/reviews/security-verdict.json`. In Full mode, if the contract has `design_checks`, have
   the `design-critic` agent write `specs/reviews/eval-scores.json`. Never write these two files
   yourself. If you cannot start agents, go on; should either file be reported missing, end your
   reply by asking your caller to run that agent and then you again.
2. With the application running, run this once, with the group's id in place of GROUP. Add
   `--mode lean` if you were asked for Lean mode. Give it the longest time limit that you can:

```sh
{command}
```

   If that program is not on this machine, run `loopjudge {arguments}`.
3. If the project has `.claude/scripts/evidence-integrity-gate.js`, run it with `node` and
   `--group GROUP`. If it exits with anything but 0, the group fails.
4. Reply with what loopjudge printed, word for word. Exit code 0 is PASS, and 10 is FAIL. After any
   other code there is no verdict: reply with the error, and never make one up.

For `/gate`: a critical or high finding is BLOCK, a medium one WARN, and a low one INFO. After a
BLOCK, have the generator fix it and run everything again, up to three times; then ask a person.
"""
_SKILL_CREATOR = """\
# Judge

You do not judge. loopjudge does, and it writes `judge-output.json` itself.

ITERATION is the folder of the current benchmark in your prompt, such as
`tmp/pdf-workspace/iteration-2`.

1. If your prompt holds a diff of the skill, save it unchanged as `ITERATION/skill.diff`.
2. Run this once. Add `--new` or `--existing` if your prompt says which the skill is:

```sh
{command}
```

   If that program is not on this machine, run `loopjudge {arguments}`.
3. The exit codes 0 (stop) and 10 (continue) are answers. Reply with the JSON that it printed,
   unchanged. After any other code there is no decision: reply with the error, and never make
   one up.
"""
_JUDGE = ".claude/skills/skill-creator/agents/judge.md"
_ASK_THE_JUDGE = (
    f"After grading each iteration of a skill, follow {_JUDGE} for that iteration's folder, "
    "and obey its decision."
)


@dataclass(frozen=True)
class Tool:
    name: str
    title: str
    file: str
    """What every way into its evaluation reads."""
    text: str
    arguments: str
    markers: tuple[str, ...]
    """A project that uses the tool has one of these."""
    first_use: str
    plugin_agent: str = ""
    """Its judge when it is a plugin of Claude Code: a file of ours cannot replace that one."""

    def render(self, command: str) -> str:
        text = self.text.format(command=command, arguments=self.arguments)
        return f"{text}\n{thin.render_mark(self.name)}\n"

    def is_used_in(self, root: Path) -> bool:
        return any((root / name).exists() for name in self.markers)


BOBER = Tool(
    name="bober",
    title="agent-bober",
    file=".claude/agents/bober-evaluator.md",
    text=_BOBER,
    arguments="eval sprint CONTRACT_ID --json",
    markers=("bober.config.json", ".bober/config.json"),
    first_use="Restart your agent, so that it reads the new file, and type: /bober-sprint",
    plugin_agent="bober:bober-evaluator",
)
HARNESS = Tool(
    name="harness",
    title="the harness",
    file=".claude/skills/evaluate/SKILL.md",
    text=_HARNESS,
    arguments="eval app GROUP",
    markers=("project-manifest.json",),
    first_use="Start the application, restart your agent, and type: /evaluate GROUP",
)
SKILL_CREATOR = Tool(
    name="skill-creator",
    title="skill-creator",
    file=_JUDGE,
    text=_SKILL_CREATOR,
    arguments="eval skill ITERATION --json",
    markers=(".claude/skills/skill-creator/SKILL.md",),
    first_use="Ask your agent to create or improve a skill.",
)
TOOLS = {tool.name: tool for tool in (BOBER, HARNESS, SKILL_CREATOR)}


def install(tool: Tool, backups: Backups) -> Iterator[Change]:
    command = shell.render_command(*tool.arguments.split())
    return thin.swap_in(backups, tool.file, tool.render, command, tool.title)


def uninstall(tool: Tool, backups: Backups) -> Iterator[Change]:
    yield from thin.swap_out(backups, tool.file, tool.render, tool.title)
    backups.remove_if_empty(*(backups.paths.root / each for each in Path(tool.file).parents[:-1]))


def find_gaps(tool: Tool, root: Path, config: Config) -> Iterator[tuple[str, str]]:
    """What the thin agent cannot put right, each with its repair."""
    if tool is SKILL_CREATOR:
        texts = (files.read_text(root / name) or "" for name in (*tool.markers, "CLAUDE.md"))
        if not any("agents/judge.md" in text for text in texts):
            yield "no skill-creator here asks a judge", f"add to CLAUDE.md: {_ASK_THE_JUDGE}"
    elif not tool.is_used_in(root):
        yield f"{root} has no {tool.markers[0]}", f"set up {tool.title} there, and install again"
    if tool.plugin_agent and _can_start(tool.plugin_agent, root):
        repair = f'add "Agent({tool.plugin_agent})" to permissions.deny in .claude/settings.json'
        yield f"the plugin's own {tool.plugin_agent} can still be chosen", repair
    if tool is not SKILL_CREATOR and not config.grader.command:
        cases = "a `manual` criterion" if tool is BOBER else "a step or a rule in prose"
        yield (
            f"without a grader, {cases} cannot pass",
            f"set [grader] command in {FOLDER}/config.toml",
        )


def _can_start(plugin_agent: str, root: Path) -> bool:
    """Plugins are enabled for the user unless another scope is asked for."""
    home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"))
    places = (home / "settings.json", *root.glob(".claude/settings*.json"))
    text = "".join(files.read_text(path) or "" for path in places)
    is_enabled = re.search(rf'"{plugin_agent.partition(":")[0]}@[^"]*"\s*:\s*true', text)
    return bool(is_enabled) and f"Agent({plugin_agent})" not in text
