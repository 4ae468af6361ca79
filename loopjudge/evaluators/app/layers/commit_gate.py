"""What the harness's commit gate asks beyond the contract. A PASS that it refuses is no use."""

import shutil
from collections.abc import Iterator

from loopjudge.errors import LoopjudgeError
from loopjudge.evaluators.app.outcome import CheckOutcome
from loopjudge.evaluators.app.read.project import MATRIX_GATE, Project
from loopjudge.lenient.fields import Fields
from loopjudge.system import documents, files
from loopjudge.system.process import run_captured
from loopjudge.text import one_line

# As its pre-commit hook calls it. Run as a program, the script would write a verdict file.
_CALL = """
const [script, group] = process.argv.slice(1);
console.log(JSON.stringify(require(script).runGate({ root: ".", phase: "executed", group })));
"""
# We judge these ourselves, and what we write after a PASS clears them.
_OURS = (
    "evaluator_not_pass",
    "missing_planned_layer",
    "missing_executed_evidence",
    "stale_executed_evidence",
)
_TIMEOUT_SECONDS = 60


def check_commit_gate(project: Project) -> Iterator[CheckOutcome]:
    """The project's own gate is asked, since its rules for stories and traces keep changing."""
    script, node = project.root / MATRIX_GATE, shutil.which("node")
    if not (node and script.is_file() and project.matrix and project.matrix.rows_of(project.group)):
        return
    command = [node, "-e", _CALL, "--", str(script), project.group]
    done = run_captured(command, cwd=project.root, timeout_seconds=_TIMEOUT_SECONDS)
    if done.exit_code != 0:
        raise LoopjudgeError(
            f"{MATRIX_GATE} gave no verdict: {one_line(files.decode(done.stderr))}"
        )
    verdict = documents.parse_json(files.decode(done.stdout), f"the answer of {MATRIX_GATE}")
    for failure in Fields(verdict).items("failures"):
        code, row = failure.scalar("code"), failure.scalar("matrix_id")
        if code not in _OURS:
            facts = (code, row, failure.scalar("layer"), failure.scalar("ac_id", "path"))
            name = " ".join(filter(None, facts))
            detail = f"The harness's commit gate would refuse: {name}"
            yield CheckOutcome("architecture", "evidence", f"gate {name}", "FAIL", detail)
