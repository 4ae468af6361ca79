"""The rules for free text, against model-labelled comments."""

import json
from pathlib import Path

import pytest

from loopjudge.evaluators.ticket import delivery, feedback

FIXTURES = Path(__file__).parent / "fixtures"
MANUAL = Path(__file__).parents[3] / "docs/evaluators/ticket.md"


def agrees(case):
    text = case["text"]
    if case["kind"] == "owner":
        return feedback.is_request(text) == case["request"]
    if case["kind"] == "reply":
        return feedback.addresses(case["request"], text) == case["addresses"]
    found = (delivery.says_what_was_done(text), delivery.says_how_to_check(text))
    return found == (case["what"], case["how"])


def read_cases(name):
    return [json.loads(line) for line in (FIXTURES / name).read_text("utf-8").splitlines()]


def test_the_rules_miss_only_the_tuning_cases_that_are_marked_as_missed():
    cases = read_cases("tuning.jsonl")
    assert [case for case in cases if not agrees(case)] == [c for c in cases if "missed" in c]


@pytest.mark.parametrize("name", ["tuning.jsonl", "held-out.jsonl"])
def test_the_manual_states_the_measured_agreement(name):
    cases = read_cases(name)
    assert f"| {sum(map(agrees, cases))} of {len(cases)} " in MANUAL.read_text("utf-8")


def test_a_quoted_request_is_not_the_workers_own_word():
    request = "Add a header row and sort the lines by date."
    assert not feedback.addresses(request, f"> {request}\n\nAdded the header row.")


@pytest.mark.parametrize("unit", ["a", ", ", "to check ", "`", "é ", "\n", "\x00", "and add "])
def test_a_huge_comment_is_judged(unit):
    text = unit * 200_000
    assert delivery.says_what_was_done(f"Added the export. {text}")
    assert feedback.is_request(f"Please add a total. {text}")
    assert not feedback.addresses(text, f"I will do it tomorrow. {text}")
