import json

import pytest

from loopjudge.evaluators.sprint.write.report import loop_criteria
from tests.evaluators.sprint.project import criterion, saying
from tests.support import loopjudge


def suite(failing):
    tests = "".join(f"    def test_{n}(self): assert {n not in failing}\n" for n in "abc")
    return f"import unittest\nclass T(unittest.TestCase):\n{tests}unittest.main()\n"


def test_the_rule_sees_progress_recurrence_and_the_pass(project):
    project.configure({"type": "unit-test", "required": False})
    project.contract(criterion("unit-test"))
    rounds = []
    for failing in ("ab", "a", "a", ""):
        project.write("test.py", suite(failing))
        done = loopjudge("eval", "sprint", "--decide", "--json", cwd=project.root)
        rounds.append((json.loads(done.stdout)["decision"], done.returncode))
    assert rounds == [("FIX", 10), ("FIX", 10), ("EVOLVE", 11), ("SHIP", 0)]
    assert project.stored_contract()["status"] == "completed"
    assert len(list((project.root / ".bober/eval-results").iterdir())) == 4


def test_one_unchecked_criterion_among_many_does_not_ship(project):
    project.contract(*(criterion(name=f"c{n}") for n in range(19)), criterion("manual", "m1"))
    done = loopjudge("eval", "sprint", "--decide", cwd=project.root)
    assert (done.returncode, done.stdout[:13]) == (10, "Decision: FIX")
    assert "Evaluation Report" not in done.stdout


@pytest.mark.parametrize(
    ("strategies", "criteria", "against", "failed"),
    [
        ([{"type": "build"}, {"type": "lint", "required": False}], [criterion()], [], []),
        ([{"type": "build"}, {"type": "lint"}], [criterion()], [], ["lint"]),
        ([{"type": "build"}], [criterion()], ["security"], ["panel"]),
        ([{"type": "build"}], [criterion("lint", required=False)], [], []),
        ([], [criterion("lint", required=False)], [], ["evidence"]),
    ],
)
@pytest.mark.usefixtures("built")
def test_the_rule_gets_a_failure_exactly_if_the_sprint_fails(
    project, strategies, criteria, against, failed
):
    project.write("lint.py", saying(code=1))
    project.configure(*strategies, panel={"enabled": True, "lenses": ["security", "quality"]})
    project.contract(*criteria)
    result = project.evaluate(grader=project.grader(against=against))
    assert [each.id for each in loop_criteria(result) if not each.passed] == failed
    assert result.passed == (not failed)
