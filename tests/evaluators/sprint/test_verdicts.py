import pytest

from tests.evaluators.sprint.project import INLINE_PYTHON, criterion, saying, sprint_id

GREEN = "..\n" + "-" * 70 + "\nRan {} tests in 0.001s\n\nOK"


@pytest.mark.parametrize(
    ("method", "result", "evidence"),
    [
        ("build", "pass", "exited with 0"),
        ("unit-test", "pass", "only on a green suite"),
        ("Unit Test", "pass", "only on a green suite"),
        ("test", "pass", "only on a green suite"),
        ("lint", "fail", "exited with 1"),
        ("Docs check", "pass", "exited with 0"),
        ("custom", "fail", "custom: `"),
        ("typecheck", "skipped", "Cannot run"),
        ("playwright", "skipped", "No `playwright` strategy is configured"),
        ("manual", "skipped", "no grader is configured"),
        ("agent-evaluation", "skipped", "no grader is configured"),
        ("Read the file. Verify that lint is mentioned.", "skipped", "no grader is configured"),
        ("Run build and test; assert exit 0.", "skipped", "no grader is configured"),
        ("Run build/lint/test; assert exit 0.", "fail", "lint: `"),
    ],
)
@pytest.mark.usefixtures("built")
def test_a_required_criterion_decides_the_sprint(project, method, result, evidence):
    project.write("test.py", saying(GREEN.format(2)))
    project.write("lint.py", saying(code=1))
    strategies = [{"type": kind} for kind in ("build", "unit-test", "lint", "typecheck")]
    strategies += [
        {"type": "custom", "label": "Docs check", "command": f"{INLINE_PYTHON} build.py"},
        {"type": "custom", "command": f"{INLINE_PYTHON} lint.py"},
    ]
    project.configure(*({**each, "required": False} for each in strategies))
    project.contract(criterion(method, passed=True))
    found = project.evaluate()
    assert (found.criteria_results[0].result, found.passed) == (result, result == "pass")
    assert evidence in found.criteria_results[0].evidence


@pytest.mark.usefixtures("built")
def test_the_score_counts_each_kind(project):
    project.write("lint.py", saying(code=1))
    project.configure({"type": "build"}, {"type": "lint", "required": False})
    methods = ["build", "build", "build", "lint", "lint", "manual"]
    project.contract(
        *(criterion(each, f"c{n}", required=n not in (0, 3)) for n, each in enumerate(methods))
    )
    result = project.evaluate()
    assert result.as_json()["score"] == {
        "criteriaTotal": 6,
        "criteriaPassed": 3,
        "criteriaFailed": 2,
        "criteriaSkipped": 1,
        "requiredPassed": 2,
        "requiredFailed": 1,
        "requiredTotal": 4,
    }
    assert "failed: c4." in result.summary
    assert "configuration problem: c5." in result.summary


@pytest.mark.usefixtures("built")
def test_an_optional_criterion_bars_nothing(project):
    project.contract(criterion(), criterion("manual", "c2", required=False))
    assert project.evaluate().passed


def test_a_sprint_of_which_nothing_was_shown_does_not_pass(project):
    project.configure()
    project.contract(criterion("manual", required=False))
    result = project.evaluate()
    assert (result.passed, "Nothing was verified" in result.summary) == (False, True)


def severities(result):
    return [(each.description.split()[2], each.severity) for each in result.regressions]


@pytest.mark.usefixtures("built")
def test_what_passed_and_now_fails_is_a_regression_once(project):
    assert project.evaluate().regressions == []
    project.write("build.py", saying(code=1))
    assert severities(project.again()) == [("build", "critical"), ("c1", "critical")]
    assert project.again().regressions == []


@pytest.mark.usefixtures("built")
def test_a_regression_of_something_optional_bars_nothing(project):
    project.write("lint.py", "")
    project.configure({"type": "build"}, {"type": "lint", "required": False})
    project.contract(criterion(), criterion("lint", "c2", required=False))
    project.evaluate()
    project.write("lint.py", saying(code=1))
    result = project.again()
    assert (severities(result), result.passed) == ([("lint", "major"), ("c2", "minor")], True)


@pytest.mark.parametrize(("now", "found"), [(4, [("unit-test", "major")]), (5, []), (6, [])])
def test_fewer_tests_are_a_regression(project, now, found):
    project.configure({"type": "build"}, {"type": "unit-test"})
    project.write("test.py", saying(GREEN.format(5)))
    project.evaluate()
    project.write("test.py", saying(GREEN.format(now)))
    assert severities(project.again()) == found


def test_a_first_result_is_compared_with_the_sprint_before_for_strategies_only(project):
    project.plan(sprints=[1, 2])
    project.contract(number=2, status="proposed")
    project.evaluate()
    project.write("build.py", saying(code=1))
    assert severities(project.evaluate()) == [("build", "critical")]


@pytest.mark.parametrize(
    ("earlier", "found"),
    [
        ({"criteriaResults": [{"criterionId": "c1", "result": "pass-AMENDED"}]}, ["c1"]),
        ({"criteriaResults": [{"criterionId": "c1", "result": "FAIL"}]}, []),
        ({"overallResult": "pass"}, ["c1"]),
        ({"overallResult": "fail"}, []),
        ({"strategyResults": [{"strategy": "build", "result": "PASS"}]}, ["build"]),
        ({"results": [{"evaluator": "Build Check", "passed": True, "score": 100}]}, ["build"]),
        ({"results": [{"evaluator": "Build Check", "passed": True}]}, []),
        ('{"overallResult": "pa', []),
    ],
)
def test_results_that_others_wrote_are_read(project, earlier, found):
    project.write(f".bober/eval-results/eval-{sprint_id(1)}-1.json", earlier)
    project.write("build.py", saying(code=1))
    result = project.evaluate()
    assert ([name for name, _ in severities(result)], result.iteration) == (found, 2)


def test_the_iteration_follows_this_contracts_results_alone(project):
    for ending in ("1-2", "1-10", "12-40", "1-2-30", "11"):
        project.write(f".bober/eval-results/eval-{sprint_id(ending)}.json", {})
    assert project.evaluate().iteration == 11
