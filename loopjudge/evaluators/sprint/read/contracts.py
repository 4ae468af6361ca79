"""Contracts and plans, in the documented shape and in those found in real projects."""

import re
from typing import Any

from loopjudge.frozen import validate
from loopjudge.lenient.model import KebabWord, LenientCamel, Time
from loopjudge.text import numbered

_DONE = ("passed", "completed")


class Criterion(LenientCamel):
    other_names = {"id": "criterionId", "verify": "verificationMethod"}
    bare_field = "description"

    criterion_id: str = ""
    description: str = ""
    verification_method: str = "manual"
    required: bool = True


class Sprint(LenientCamel):
    """A contract, as far as choosing one and completing a plan need to know it."""

    other_names = {"id": "contractId", "feature": "title"}
    bare_field = "contract_id"

    contract_id: str = ""
    spec_id: str | None = None
    sprint_number: int | None = None
    status: KebabWord = "proposed"
    completed_at: Time = None

    @property
    def number(self) -> int | None:
        """Older contracts have their number only at the end of their id."""
        ending = re.search(r"-(\d{1,6})$", self.contract_id)
        return self.sprint_number or (int(ending[1]) if ending else None)

    @property
    def is_done(self) -> bool:
        return self.status in _DONE


class Contract(Sprint):
    title: str = ""
    description: str = ""
    success_criteria: list[Criterion] = []
    last_eval_id: str | None = None
    created_at: Time = None
    started_at: Time = None
    # Only ever shown to the grader, so any shape will do.
    non_goals: Any = None
    stop_conditions: Any = None
    definition_of_done: Any = None
    evaluator_notes: Any = None
    estimated_files: Any = None
    expected_changes: Any = None


class Plan(LenientCamel):
    other_names = {"id": "specId"}

    spec_id: str = ""
    status: KebabWord = "ready"
    created_at: Time = None
    sprints: list[Sprint] = []


def parse_contract(data: object, file_id: str, source: str) -> Contract:
    """The contract, with an id, a title, and an id of its own for each criterion."""
    contract = validate(Contract, data, source)
    contract = contract.model_copy(update={"contract_id": contract.contract_id or file_id})
    return contract.model_copy(
        update={
            "title": contract.title or contract.contract_id,
            "success_criteria": _identified(contract.success_criteria, contract.number or 1),
        }
    )


def _identified(criteria: list[Criterion], sprint_number: int) -> list[Criterion]:
    ids = (each.criterion_id or f"sc-{sprint_number}-{n}" for n, each in enumerate(criteria, 1))
    named = zip(criteria, numbered(ids), strict=True)
    return [criterion.model_copy(update={"criterion_id": name}) for criterion, name in named]
