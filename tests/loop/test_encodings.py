"""Files that an old Windows editor saved."""

import json

import pytest

from loopjudge.errors import InputError


def judge_failing(project, criterion):
    project.report()
    report = project.validation(score=60, passed=False, failed_criteria=[criterion])
    text = json.dumps(report, ensure_ascii=False)
    project.write("reports/validation.json", text.encode("cp1252"))
    return project.decide()


@pytest.mark.parametrize(("second", "verdict"), [("prix en é", "EVOLVE"), ("prix en è", "FIX")])
def test_a_criterion_recurs_only_if_its_bytes_are_the_same(project, second, verdict):
    assert [judge_failing(project, name) for name in ("prix en é", second)] == ["FIX", verdict]


def test_a_comment_in_the_config_may_hold_any_byte(project):
    project.write("config.toml", "# café\n[rule]\nship_score = 95\n".encode("cp1252"))
    assert project.judge() == "FIX"


@pytest.mark.parametrize(
    ("table", "line"),
    [
        ("evidence", 'protect = ["données/**"]'),
        ("checks", "test = \"pytest -k 'not café'\""),
        ("grader", 'command = "./évaluer"'),
        ("ticket", 'columns.done = ["Terminé"]'),
    ],
)
def test_a_value_that_would_be_garbled_is_refused(project, table, line):
    project.write("config.toml", f"[{table}]\n{line}\n".encode("cp1252"))
    with pytest.raises(InputError, match=rf"config\.toml: \[{table}\] .*save the file as UTF-8"):
        project.judge()
