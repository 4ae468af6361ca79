import pytest

from loopjudge.runners.read import parse_log, read_junit
from tests.runners.captured import FIXTURES, text_of

GREEN, RED = FIXTURES / "junit/pytest-all-pass.txt", FIXTURES / "junit/gradle.txt"


def suite(body, attributes=""):
    return f'<?xml version="1.0"?>\n<testsuite {attributes}>{body}</testsuite>'


def test_files_add_up():
    tests = read_junit([GREEN, RED])
    assert (tests.outcome, tests.passed, tests.failed, tests.executed) == ("red", 4, 2, 6)


@pytest.mark.parametrize("content", [None, "", "<html>PASS</html>", "<testsuite><testcase/>"])
def test_a_file_that_is_absent_cut_off_or_no_report_is_incomplete(tmp_path, content):
    path = tmp_path / "report.xml"
    if content is not None:
        path.write_text(content)
    tests = read_junit([path, GREEN])
    assert (tests.outcome, tests.can_ship, tests.executed) == ("incomplete", False, None)


def test_no_files_are_no_tests():
    assert read_junit([]).outcome == "empty"


def test_no_prefix_of_a_green_report_ships():
    text = text_of("junit/pytest-all-pass.txt").strip()
    assert not any(parse_log(text[:end]).can_ship for end in range(len(text)))


@pytest.mark.parametrize(
    ("xml", "read"),
    [
        (suite('<testcase name="a"><flakyFailure/></testcase>'), ("green", 1, 0, 0)),
        (suite('<testcase name="a" status="notrun"/>'), ("empty", 0, 0, 1)),
        (suite('<testcase name="a"><skipped/><failure/><error/></testcase>'), ("red", 0, 1, 0)),
        (suite('<testcase name="a"/><error message="no load"/>'), ("red", 1, 0, 0)),
        (suite('<testcase name="a"/>', 'failures="1"'), ("red", 1, 0, 0)),
        (suite("", 'tests="5"'), ("empty", 0, 0, 0)),
        (suite('<testcase name="a > b"/><testcase name="/>"/>'), ("green", 2, 0, 0)),
        (suite('<x><![CDATA[<testcase name="a"/>\n1 failed in 1s\n]]></x>'), ("empty", 0, 0, 0)),
        (
            suite('<testcase name="a"><system-out>\x07&#27;</system-out></testcase>'),
            ("green", 1, 0, 0),
        ),
        ("> npm test\n" + suite('<testcase name="a"/>') * 2 + "\ndone\n", ("green", 2, 0, 0)),
    ],
)
def test_dialects(xml, read):
    tests = parse_log(xml)
    assert (tests.outcome, tests.passed, tests.failed, tests.skipped) == read


def test_entities_are_not_expanded(tmp_path):
    secret = tmp_path / "other.txt"
    secret.write_text("other text")
    entities = f'<!ENTITY inner "inner text"><!ENTITY outer SYSTEM "{secret.as_uri()}">'
    case = '<testcase name="a"><failure>[&inner;&outer;]</failure></testcase>'
    tests = parse_log(f"<!DOCTYPE testsuite [{entities}]>\n<testsuite>{case}</testsuite>")
    assert tests.errors == {"a": "[]"}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("<a>" * 200, "100 levels"),
        (f'<a b="{"x" * 9_000_000}"/>', "8 MiB"),
        ("<a></b>", "mismatch"),
    ],
    ids=["deep", "huge tag", "malformed"],
)
def test_a_report_that_cannot_be_read_says_why(body, cause):
    tests = parse_log(suite(f'<testcase name="a"/>{body}'))
    assert tests.outcome == "incomplete"
    assert cause in tests.first_error
