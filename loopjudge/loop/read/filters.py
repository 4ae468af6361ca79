"""The three jq filters. They can adapt a report or make the rule stricter, and nothing else."""

from dataclasses import dataclass, field
from typing import Any, TypeVar

from loopjudge.check_result import Check, failed
from loopjudge.config.loop import JqSettings
from loopjudge.errors import InputError
from loopjudge.lenient import values

Value = TypeVar("Value")

_REPAIR = "correct the filter; in a run that has pinned it, follow with `loopjudge start --force`"


@dataclass(frozen=True)
class Filtered:
    report: dict[str, Any] | None
    ship_only_if: bool | None = None
    abort_if: bool | None = None
    faults: list[Check] = field(default_factory=list)


def apply_filters(filters: JqSettings, report: dict[str, Any], *, adapt: bool) -> Filtered:
    faults: list[Check] = []

    def answer(name: str, given: object, kind: type[Value], described: str) -> Value | None:
        try:
            return _one_value(name, getattr(filters, name), given, kind, described)
        except InputError as error:
            faults.append(failed("jq", str(error), _REPAIR))
            return None

    adapted = answer("report", report, dict, "an object") if filters.report and adapt else report
    if adapted is None:
        return Filtered(None, faults=faults)
    # The other two may ask about fields that the adapter has dropped.
    whole = report | adapted
    ship_only_if, abort_if = (
        answer(name, whole, bool, "true or false") if getattr(filters, name) else None
        for name in ("ship_only_if", "abort_if")
    )
    return Filtered(adapted, ship_only_if, abort_if, faults)


def _one_value(name: str, program: str, given: object, kind: type[Value], described: str) -> Value:
    from loopjudge.system.jq import run_filter

    source = f"config.toml: jq.{name}"
    outputs = run_filter(program, given, source)
    if len(outputs) != 1:
        raise InputError(f"{source}: gave {len(outputs)} values, and must give one")
    if not isinstance(outputs[0], kind):
        raise InputError(f"{source}: gave {values.as_text(outputs[0], 40)}, not {described}")
    return outputs[0]


def require_compilable(filters: JqSettings, config: str) -> None:
    from loopjudge.system.jq import check_filter

    for name, program in filters:
        if program:
            check_filter(program, f"{config}: jq.{name}")
