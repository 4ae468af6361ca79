"""Edits to Python, for markers and wrong results."""

from __future__ import annotations

from typing import TYPE_CHECKING

from loopjudge.languages.language import (
    Cut,
    Editing,
    Wrap,
    ancestors,
    around,
    at,
    child,
    descend,
    parts,
    verbatim,
)
from loopjudge.languages.python.reading import NODES, decorators_of, results_of

if TYPE_CHECKING:
    from tree_sitter import Node

# It runs in the project's Python, which may be old. Tests may have replaced `os.mkdir`.
_MARK = """\
# ruff: noqa
# flake8: noqa
# mypy: ignore-errors
# pylint: skip-file
# fmt: off
def __lj_mark__(name, seen=set(), mkdir=__import__(__import__("os").name).mkdir):
    if name not in seen and ("-" in name or "«COPY»" not in __lj_running__()):
        seen.add(name)
        try:
            mkdir(«FOLDER» + name)
        except OSError:
            pass
def __lj_running__(environ=__import__("os").environ):
    # A fixture runs before its test has said that it is running.
    in_fixture = environ.get("PYTEST_CURRENT_TEST", "").endswith("(setup)")
    return "" if in_fixture else environ.get("LOOPJUDGE_RUNNING", "")
def __lj_enter__(name, environ=__import__("os").environ):
    environ["LOOPJUDGE_RUNNING"] = name
__lj_mark__("loaded-«TAG»")
"""
_WRONG = """\
def __lj_wrong__(value, is_on, mark):
    if not is_on:
        return value
    import builtins as b, copy, datetime, enum, numbers, os
    def wrong(v, depth):
        kind = b.type(v)
        if v is None or depth > 4 or b.callable(v):
            return v
        if «MISSING» and not depth and kind in (b.int, b.float, b.str, b.bytes, b.list, b.bool):
            new = None
        elif kind is b.bool:
            new = not v
        elif b.isinstance(v, enum.Enum):
            members = b.list(kind)
            new = members[members.index(v) - 1]
        elif b.isinstance(v, b.float) and v - v != 0:
            new = 1.0
        elif b.isinstance(v, numbers.Number):
            new = 1000003 - v if «REVERSED» else v + 1 + b.int(b.abs(v)) // 1024
        elif b.isinstance(v, (b.str, b.bytes, b.bytearray)):
            other = "zq" + b.str(b.len(v))
            new = kind(other if b.isinstance(v, b.str) else other.encode())
        elif b.isinstance(v, (datetime.date, datetime.timedelta)):
            new = v + datetime.timedelta(1, 3661)
        elif b.isinstance(v, os.PathLike):
            new = kind("zq")
        elif b.isinstance(v, b.dict):
            new = copy.copy(v)
            new.update({key: safely(one, depth + 1) for key, one in v.items()} or {"zq": 1})
        elif b.isinstance(v, (b.list, b.tuple, b.set, b.frozenset)):
            items = [safely(one, depth + 1) for one in v]
            items += [] if items and b.isinstance(v, b.tuple) else items[:1] or ["zq"]
            new = kind(*items) if b.hasattr(v, "_fields") else kind(items)
        else:
            new = copy.copy(v)
            keys = b.list(b.getattr(v, "__dict__", None) or v.__slots__)
            for key in keys if new is not v else ():
                b.object.__setattr__(new, key, safely(b.getattr(v, key), depth + 1))
            return new
        mark()
        return new
    def safely(v, depth):
        try:
            return wrong(v, depth)
        except b.Exception:
            return v
    return safely(value, 0)
"""


def _frame(root: Node, makes_wrong: bool) -> list[Wrap]:
    """The helpers stand after the docstring and any `from __future__`."""
    code = (
        one
        for one in parts(root)
        if one.type != "future_import_statement" and [it.type for it in parts(one)] != ["string"]
    )
    return [at(next(code, root).start_byte, _MARK + _WRONG * makes_wrong)]


def _no_effect(function: Node) -> list[Wrap]:
    """After the docstring, which may be a command's help. An `if` needs a line of its own."""
    if (first := _first_statement(function)) is None:
        return []
    line = _line_before(first)
    indent = line[: len(line) - len(line.lstrip())]
    # A context manager that does nothing still lets its block run.
    yields = any(one.endswith("contextmanager") for one in decorators_of(function))
    idles = f"if «ON»: @; {'yield; ' * yields}return"
    if line.strip():
        return [at(first.start_byte, f"\n{indent} {idles}\n{indent} ")]
    return [at(first.start_byte, f"{idles}\n{indent}")]


def _old_body(function: Node, old: Node) -> Wrap | None:
    """A name cannot be declared global once it has been used."""
    first, body = _first_statement(function), child(old, "body")
    inside = [*descend(old), *descend(function)]
    if not (first and body) or any(one.type in NODES.effects for one in inside):
        return None
    indent, own = _line_before(first), _line_before(body)
    if not (indent.isspace() and own.isspace()):
        return None
    texts = (one for one in descend(body) if one.type == "string")
    in_texts = {row for one in texts for row in range(one.start_point[0], one.end_point[0])}
    lines = f"{own}{verbatim(body)}\n{own}return".split("\n")
    indented = (
        line if row - 1 in in_texts else indent + line
        for row, line in enumerate(lines, body.start_point[0])
    )
    return at(first.start_byte, "\n".join(["if «ON»:", f"{indent}{own}@", *indented, indent]))


def _first_statement(function: Node) -> Node | None:
    body = parts(child(function, "body"))
    return next((one for one in body if [it.type for it in parts(one)] != ["string"]), None)


def _line_before(node: Node) -> str:
    root = list(ancestors(node))[-1]
    before = (root.text or b"")[: node.start_byte - root.start_byte]
    return before.rpartition(b"\n")[2].decode(errors="replace")


def _cut_out(node: Node) -> Cut | None:
    """A class stays, since another may extend it."""
    if node.type != "function_definition":
        return None
    return Cut(node.parent if node.parent and decorators_of(node) else node, "pass")


EDITING = Editing(
    cut_out=_cut_out,
    call='__lj_mark__("«NAME»")',
    trace_call='__lj_mark__("«NAME»-" + __lj_running__())',
    is_running="(__lj_running__() in [«TESTS»])",
    enter_call='__lj_enter__("«NAME»")',
    marks={"line": ("@; ", ""), "unless": ("((", ") or @)")},
    marks_on_own_line=True,  # No semicolon may stand before an `if`.
    frame=_frame,
    wrong_result=lambda node: [
        around(one, "(__lj_wrong__((", "), «ON», lambda: @))") for one in results_of(node)
    ],
    no_effect=_no_effect,
    old_body=_old_body,
)
