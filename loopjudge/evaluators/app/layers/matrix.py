"""The verification matrix: is each requirement covered by the contract, and by fresh evidence?"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from loopjudge.evaluators.app.outcome import CheckOutcome
from loopjudge.evaluators.app.read.contract import Contract, Traced
from loopjudge.evaluators.app.read.matrix import Evidence, Matrix, Row
from loopjudge.evaluators.app.verdict_files import MatrixVerdict
from loopjudge.text import counted

_CONTRACT_LAYERS = ("api", "e2e", "accessibility", "security", "performance")
_FAILURE_LAYERS = {"e2e": "playwright", "unit": "unit_test", "integration": "unit_test"}
_EXPLANATIONS = {
    "missing_matrix_ids": "the {layer} check {check_id} has no matrix_ids",
    "unknown_matrix_id": "the {layer} check {check_id} names {matrix_id}, which is not a row",
    "out_of_scope_matrix_id": "the {layer} check {check_id} names {matrix_id}, from another group",
    "missing_contract_layer": "{matrix_id} requires {layer}, but no such check names it",
    "missing_executed_evidence": (
        "{matrix_id} lacks {layer} evidence: it needs checks of that layer, each with the status "
        "executed and an evidence_path that exists"
    ),
    "stale_executed_evidence": "{matrix_id} is stale: {path} is older than {stale_against}",
}


class Gap(NamedTuple):
    code: str
    facts: dict[str, Any]


def judge_matrix(
    matrix: Matrix,
    contract: Contract,
    group: str,
    modified: Mapping[str, float],
    seen: Sequence[CheckOutcome],
) -> tuple[list[CheckOutcome], MatrixVerdict]:
    """`modified` has the time of each file that exists; `seen` is every other check's outcome."""
    rows, checks = matrix.rows_of(group), list(_contract_checks(contract))
    covered = {(name, layer) for layer, check in checks for name in check.matrix_ids}
    uncovered = [*_tracing_gaps(checks, rows, matrix.requirements), *_layer_gaps(rows, covered)]
    ran = layers_that_ran(seen)
    gaps = uncovered + [
        gap
        for row in rows
        for layer in row.required_layers
        if (row.id, layer) not in ran
        for gap in _evidence_gaps(row, layer, modified)
    ]
    failures = [{"code": gap.code, **gap.facts} for gap in gaps]
    if any(each.status == "FAIL" for each in seen) and not uncovered:
        failures.append({"code": "evaluator_not_pass"})
    verdict: MatrixVerdict = {
        "phase": "contract" if uncovered else "executed",
        "group": group,
        "pass": not failures,
        "rows_checked": len(rows),
        "failures": failures,
    }
    detail = f"Matrix: {counted(len(rows), 'row')} covered, with fresh evidence"
    whole = CheckOutcome(
        "architecture", "evidence", "matrix", "PASS", detail, [row.id for row in rows]
    )
    return [*map(_outcome, gaps)] or [whole], verdict


def layers_that_ran(seen: Sequence[CheckOutcome]) -> set[tuple[str, str]]:
    """Each row's id with a layer, as the matrix names it, for which these checks are evidence."""
    return {
        (name, "e2e" if outcome.layer == "playwright" else outcome.layer)
        for outcome in seen
        if outcome.ran
        for name in outcome.matrix_ids
    }


def _contract_checks(contract: Contract) -> Iterator[tuple[str, Traced]]:
    yield from (("api", check) for check in contract.api_checks)
    yield from (("e2e", check) for check in contract.playwright_checks)
    yield from (("accessibility", check) for check in contract.accessibility_checks)
    yield from (("security", check) for check in contract.security_checks)
    yield from (("performance", check) for check in contract.performance_checks)
    yield from (("design", check) for check in contract.design_checks if check.matrix_ids)


def _tracing_gaps(
    checks: list[tuple[str, Traced]], rows: list[Row], every_row: list[Row]
) -> Iterator[Gap]:
    ours, known = {row.id for row in rows}, {row.id for row in every_row}
    for layer, check in checks:
        facts = {"layer": layer, "check_id": check.id or getattr(check, "title", layer)}
        if not check.matrix_ids:
            yield Gap("missing_matrix_ids", facts)
        for name in check.matrix_ids:
            if name not in ours:
                code = "out_of_scope_matrix_id" if name in known else "unknown_matrix_id"
                yield Gap(code, {**facts, "matrix_id": name})


def _layer_gaps(rows: list[Row], covered: set[tuple[str, str]]) -> Iterator[Gap]:
    for row in rows:
        for layer in row.required_layers:
            if layer in _CONTRACT_LAYERS and (row.id, layer) not in covered:
                yield Gap("missing_contract_layer", {"matrix_id": row.id, "layer": layer})


def _evidence_gaps(row: Row, layer: str, modified: Mapping[str, float]) -> Iterator[Gap]:
    for check in [check for check in row.checks if check.layer == layer] or [Evidence()]:
        facts = {"matrix_id": row.id, "layer": layer, "check_id": check.id}
        facts["path"] = check.path or None
        if check.status != "executed" or check.path not in modified:
            yield Gap("missing_executed_evidence", facts)
        else:
            for source in dict.fromkeys(row.sources + check.sources):
                if source in modified and modified[check.path] < modified[source]:
                    yield Gap("stale_executed_evidence", {**facts, "stale_against": source})


def _outcome(gap: Gap) -> CheckOutcome:
    layer, row = gap.facts["layer"], gap.facts.get("matrix_id")
    detail = f"Matrix: {_EXPLANATIONS[gap.code].format(**gap.facts)}"
    name = f"matrix {gap.code} {row or gap.facts.get('check_id')} {layer}"
    layer = _FAILURE_LAYERS.get(layer, layer if layer in _CONTRACT_LAYERS else "evidence")
    return CheckOutcome("architecture", layer, name, "FAIL", detail, [row] if row else [])
