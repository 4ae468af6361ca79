"""The files that are made from the code. `make schemas` writes them; a test fails on drift."""

import json
import re
from pathlib import Path

from pydantic import TypeAdapter

from loopjudge.agents.models import Checkup, InstallReport
from loopjudge.config import Config
from loopjudge.evaluators.app.layers.browser.flows import Translation
from loopjudge.evaluators.app.layers.prose import RulesOpinion
from loopjudge.evaluators.app.layers.security import SecurityVerdict
from loopjudge.evaluators.app.read.baseline import Baseline
from loopjudge.evaluators.app.read.contract import Contract
from loopjudge.evaluators.app.read.manifest import Manifest
from loopjudge.evaluators.app.read.matrix import Matrix
from loopjudge.evaluators.app.read.scores import Critique
from loopjudge.evaluators.app.verdict_files import (
    BrowserEvidence,
    FeatureResult,
    MatrixVerdict,
    SloVerdict,
)
from loopjudge.evaluators.skill.models import Judgement
from loopjudge.evaluators.skill.opinion import Assessment
from loopjudge.evaluators.sprint.judge.opinions import LensOpinion, Opinion
from loopjudge.evaluators.sprint.read.config import BoberConfig
from loopjudge.evaluators.sprint.read.contracts import Plan, Sprint
from loopjudge.evaluators.sprint.results import EvalResult
from loopjudge.evaluators.ticket.models import Entry, Ticket
from loopjudge.evaluators.ticket.score import Compliance, Delivery, Substance
from loopjudge.exam.question import WrittenExam
from loopjudge.findings.kinds import KINDS
from loopjudge.history.models import History, Replay, Runs
from loopjudge.loop.commands.status import Status
from loopjudge.loop.judge.machine import build_machine
from loopjudge.loop.model.decision import Blocked, Decision, DecisionLogLine, EvidenceLog
from loopjudge.loop.model.records import Record
from tests.input_files import AnalysisFile, CheckpointFile, ValidationFile

ROOT = Path(__file__).parents[1]
READ = {
    "validation": ValidationFile,
    "checkpoint": CheckpointFile,
    "analysis": AnalysisFile,
    "config": Config,
    "app/contract": Contract,
    "app/project-manifest": Manifest,
    "app/verification-matrix": Matrix,
    "app/perf-baseline": Baseline,
    "app/eval-scores": Critique | list[Critique],
    "app/security-verdict": SecurityVerdict,
    "sprint/bober-config": BoberConfig,
    "sprint/contract": Sprint,
    "sprint/plan": Plan,
    "ticket/ticket": Ticket,
    "grader/exam": WrittenExam,
    "grader/app-steps": Translation,
    "grader/app-rules": RulesOpinion,
    "grader/sprint-opinion": Opinion,
    "grader/sprint-lens": LensOpinion,
    "grader/ticket-substance": Substance,
    "grader/ticket-delivery": Delivery,
    "grader/ticket-compliance": Compliance,
    "grader/skill-assessment": Assessment,
}
WRITTEN = {
    "decision": Decision,
    "blocked": Blocked,
    "decision-log-line": DecisionLogLine,
    "evidence-log": EvidenceLog,
    "journal-line": Record,
    "status": Status,
    "history": History,
    "runs": Runs,
    "replay": Replay,
    "install": InstallReport,
    "doctor": Checkup,
    "app/feature": FeatureResult,
    "app/slo-verdict": SloVerdict,
    "app/verification-matrix-verdict": MatrixVerdict,
    "app/evaluator-evidence": BrowserEvidence,
    "sprint/eval-result": EvalResult,
    "ticket/scores-entry": Entry,
    "skill/judge-output": Judgement,
}


def render_diagram():
    """The machine in Mermaid, with each state's ways out numbered in the order they are tried."""
    lines = ["stateDiagram-v2", "    [*] --> received"]
    for event in build_machine().events.values():
        for source, ways in event.transitions.items():
            for number, way in enumerate(ways, 1):
                guards = [f"{'' if c.target else 'not '}{c.func}" for c in way.conditions]
                label = " and ".join(guards) or "otherwise"
                lines.append(f"    {source} --> {way.dest}: {number}. {label}")
    return "\n".join(lines)


def render_kinds():
    """The table of docs/findings.md."""
    lines = ["| Kind | Means | Level |", "|---|---|---|"]
    for name, kind in KINDS.items():
        level = kind.level
        if kind.unless:
            other = {"bar": "note", "note": "bar"}[kind.level]
            level += f"; a {other} if {kind.unless}"
        lines.append(f"| `{name}` | {kind.sentence} | {level} |")
    return "\n".join(lines)


def with_part(page, pattern, part):
    """The page's text, with the one match of the pattern replaced."""
    text, count = re.subn(pattern, lambda _: part, page.read_text(encoding="utf-8"))
    assert count == 1, f"{page} has {count} places for its generated part"
    return text


def generate():
    """The content of each generated file, by its path."""
    made = {}
    for mode, models in (("validation", READ), ("serialization", WRITTEN)):
        for name, model in models.items():
            schema = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
            schema |= TypeAdapter(model).json_schema(mode=mode)
            made[ROOT / f"schemas/{name}.schema.json"] = json.dumps(schema, indent=2) + "\n"
    rule, findings = ROOT / "docs/reference/rule.md", ROOT / "docs/findings.md"
    made[rule] = with_part(rule, r"(?s)```mermaid\n.*?```", f"```mermaid\n{render_diagram()}\n```")
    made[findings] = with_part(findings, r"(?m)^\| Kind \|.*(?:\n\|.*)*", render_kinds())
    return made


if __name__ == "__main__":
    for path, content in generate().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(content, encoding="utf-8", newline="\n")
