"""The contract's rules that are prose, such as `layering`. Only a grader can judge them."""

import json
from collections.abc import Iterator, Mapping
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from loopjudge.errors import InputError
from loopjudge.evaluators.app.outcome import CheckOutcome, Status
from loopjudge.evaluators.app.read.contract import Contract
from loopjudge.evaluators.app.read.project import Project
from loopjudge.evaluators.app.read.required_files import is_only_files, is_optional
from loopjudge.frozen import Frozen
from loopjudge.lenient.values import as_list
from loopjudge.project.excerpt import read_code
from loopjudge.system.grader import Grader
from loopjudge.text import one_line

_TASK = """\
You are checking a software project against the rules of its contract. You did not write the code.
Change no file, and run no command that a rule gives.

Answer for every entry of `criteria`, by its `id`, and for no other. Say `pass` only if the code
shows that the whole rule holds, `fail` if it does not hold, and `skipped` if you cannot tell. In
`evidence`, cite what you saw.

`code` holds the uncommitted changes and the project's files; `code.omitted` names what was too
large to include. If you can read files, the project is your current folder.
"""
# These stand beside the rules, and ask for nothing.
_REMARKS = ("description", "note", "notes", "remarks", "comment", "comments", "$comment")


class Graded(Frozen):
    id: str
    result: Annotated[
        Literal["pass", "fail", "skipped"], BeforeValidator(lambda result: str(result).lower())
    ]
    evidence: str = Field(pattern=r"\S")


class RulesOpinion(Frozen):
    criteria: list[Graded]


def check_prose(project: Project) -> Iterator[CheckOutcome]:
    rules = _rules(project.contract)
    required = {name: rule for name, rule in rules.items() if _is_required(rule)}
    answers = _ask(project.grader, required) if project.grader and required else {}
    for name in rules:
        # features.json allows no layer `architecture`; its layer for the code is `unit_test`.
        outcome = CheckOutcome("architecture", "unit_test", f"architecture {name}", "SKIP", "")
        outcome = outcome._replace(subject=name, is_required=name in required)
        if name in answers:
            yield _graded(outcome, answers[name])
        elif name in required:
            cure = "Pass --grader CMD or set `[grader] command`"
            yield outcome._replace(detail=f"{name}: only a grader can judge it. {cure}")
        else:
            yield outcome._replace(detail=f"{name}: not evaluated, since it is not required")


def _rules(contract: Contract) -> dict[str, object]:
    """The architecture rules, and the kinds of check that we cannot run."""
    architecture, others = contract.architecture_checks.model_extra, contract.model_extra or {}
    rules = {name: rule for name, rule in (architecture or {}).items() if name not in _REMARKS}
    for key in contract.unknown_checks:
        # `"structure_checks": {"files_must_exist": [...]}` is checked with the other files.
        if not (isinstance(others[key], dict) and is_only_files(key, others[key])):
            rules[key] = others[key]
    return rules


def _is_required(rule: object) -> bool:
    return bool(rule) and not all(map(is_optional, as_list(rule)))


def _ask(grader: Grader, rules: Mapping[str, object]) -> dict[str, Graded]:
    def answers_each(opinion: RulesOpinion) -> None:
        answered = [graded.id for graded in opinion.criteria]
        for name in rules:
            if answered.count(name) != 1:
                raise InputError(f"it must answer exactly once for `{name}`")

    criteria = [{"id": name, "description": json.dumps(rule)} for name, rule in rules.items()]
    material = {"criteria": criteria, "code": read_code(grader.root, None, str(criteria))}
    opinion = grader.ask(_TASK, material, RulesOpinion, answers_each)
    return {graded.id: graded for graded in opinion.criteria if graded.id in rules}


def _graded(outcome: CheckOutcome, answer: Graded) -> CheckOutcome:
    said: dict[str, tuple[Status, str]] = {
        "pass": ("PASS", "the grader finds that it holds"),
        "fail": ("FAIL", "the grader finds that it does not hold"),
        "skipped": ("SKIP", "the grader cannot tell"),
    }
    status, finding = said[answer.result]
    detail = f"{answer.id}: {finding}: {one_line(answer.evidence, 1000)}"
    return outcome._replace(status=status, detail=detail, by_grader=True)
