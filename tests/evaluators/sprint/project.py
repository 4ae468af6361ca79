"""A small bober project on disk, and a scripted grader."""

import json
import sys
from pathlib import Path

from loopjudge.evaluators.sprint.evaluate import evaluate
from loopjudge.system.grader import Grader

SPEC = "spec-20260502-export"
PYTHON = f'"{sys.executable}"'
# An inline command has no quotes, so it could not name a path with a space. It relies on PATH.
INLINE_PYTHON = Path(sys.executable).name
GRADER = Path(__file__).with_name("fixtures") / "grader.py"


def sprint_id(number, spec=SPEC):
    return f"sprint-{spec}-{number}"


def criterion(method="build", name="c1", **more):
    return {"criterionId": name, "description": "It works", "verificationMethod": method, **more}


def saying(text="", code=0):
    return f"import sys\nprint({text!r})\nsys.exit({code})\n"


class Project:
    """One plan with one sprint in progress, whose one criterion rests on a build that passes."""

    def __init__(self, root):
        self.root = root
        self.write("build.py", "")
        self.configure({"type": "build", "required": True})
        self.plan()
        self.contract()

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = json.dumps(content, indent=2) + "\n"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return json.loads((self.root / name).read_bytes())

    def configure(self, *strategies, commands=None, **evaluator):
        scripts = {name: f"{PYTHON} -B {name}.py" for name in ("build", "test", "lint")}
        config = {
            "commands": scripts if commands is None else commands,
            "evaluator": {"strategies": strategies, **evaluator},
        }
        return self.write("bober.config.json", config)

    def plan(self, spec=SPEC, sprints=(1,), **more):
        listed = [sprint_id(each, spec) if isinstance(each, int) else each for each in sprints]
        plan = {"specId": spec, "status": "in-progress", "sprints": listed, **more}
        return self.write(f".bober/specs/{spec}.json", plan)

    def contract(self, *criteria, number=1, spec=SPEC, **more):
        contract = {
            "contractId": sprint_id(number, spec),
            "specId": spec,
            "sprintNumber": number,
            "title": "Writer",
            "status": "in-progress",
            "successCriteria": criteria or [criterion()],
            **more,
        }
        return self.write(f".bober/contracts/{sprint_id(number, spec)}.json", contract)

    def stored_contract(self, number=1):
        return self.read(f".bober/contracts/{sprint_id(number)}.json")

    def stored_plan(self):
        return self.read(f".bober/specs/{SPEC}.json")

    def history(self):
        lines = (self.root / ".bober/history.jsonl").read_text(encoding="utf-8").splitlines()
        return [json.loads(line) for line in lines]

    def state(self):
        paths = (self.root / ".bober").rglob("*")
        return {path: path.read_bytes() for path in paths if path.is_file()}

    def grader(self, **script):
        """`script` is described in fixtures/grader.py. Its files lie outside the project."""
        folder = self.root.parent / "grader"
        folder.mkdir(exist_ok=True)
        (folder / "script.json").write_text(json.dumps(script))
        return Grader(f'{PYTHON} "{GRADER}" "{folder}"', self.root)

    def questions(self):
        asked = sorted((self.root.parent / "grader").glob("asked-*"))
        return [json.loads(path.read_text()) for path in asked]

    def evaluate(self, contract_id=None, grader=None):
        return evaluate(self.root, contract_id, grader).result

    def again(self, grader=None):
        return self.evaluate(sprint_id(1), grader)
