"""Entering a passing evaluation in the verification matrix, where the commit gate looks for it."""

from collections.abc import Collection
from typing import Any

from loopjudge.evaluators.app.read.matrix import Row
from loopjudge.evaluators.app.read.project import REPORT
from loopjudge.frozen import validate
from loopjudge.lenient.fields import folded


def mark_executed(matrix: dict[str, Any], ran: Collection[tuple[str, str]], source: str) -> None:
    """Make the report the evidence of each layer that ran. `ran` pairs a row's id with a layer."""
    for written in _list_under(matrix, "requirements"):
        row = validate(Row, written, source)
        for layer in row.required_layers:
            if (row.id, layer) in ran:
                _mark_layer(written, row, layer)


def _mark_layer(written: dict[str, Any], row: Row, layer: str) -> None:
    listed = _list_under(written, "checks")
    checks = [check for check, read in zip(listed, row.checks, strict=False) if read.layer == layer]
    if not checks:
        checks = [{"id": f"{row.id}-{layer}", "layer": layer}]
        listed += checks
    for check in checks:
        # A key that is there keeps its spelling, such as `evidencePath`.
        keys = [key for key in check if folded(key) in ("evidencepath", "evidence")]
        check |= {"status": "executed"} | dict.fromkeys(keys or ["evidence_path"], REPORT)


def _list_under(holder: dict[str, Any], name: str) -> list[Any]:
    key = next((key for key in holder if folded(key) == name), name)
    if not isinstance(holder.get(key), list):
        holder[key] = []
    items: list[Any] = holder[key]
    return items
