"""Python."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from loopjudge.languages.language import (
    Cut,
    Files,
    Language,
    Nodes,
    TestHead,
    Wrap,
    ancestors,
    around,
    at,
    child,
    descend,
    kinds,
    parts,
    text,
    verbatim,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_FILES = Files(
    suffixes=(".py",),
    declarations=(".pyi",),
    tests=(r"test_[^/]+\.py", r"tests?\.py", r"[^/]+_test\.py"),
    test_line=r"(?:async )?def test",
    runner_settings=(
        r"conftest\.py",
        r"\.?pytest\.(?:ini|toml)",
        r"noxfile\.py",
        r"behave\.ini",
        # Python imports these as it starts.
        r"(?:site|user)customize\.py",
        # At the top of the project, these would be imported in place of the runner.
        r"^(?:_?pytest|pluggy|unittest)(?:\.py|/__(?:init|main)__\.py)",
    ),
    tooling=(r"setup\.py", r"manage\.py", r"fabfile\.\w+"),
    are_scripts=True,
    import_what_they_use=True,
)
_NODES = Nodes(
    names=kinds("identifier"),
    strings=kinds("concatenated_string string"),
    numbers=kinds("float integer"),
    constants=kinds("false none true"),
    groups=kinds(
        "argument_list binary_operator boolean_operator for_in_clause for_statement if_clause "
        "if_statement keyword_argument not_operator try_statement unary_operator while_statement "
        "with_clause with_item with_statement"
    ),
    definitions=kinds(
        "assignment class_definition decorated_definition default_parameter function_definition "
        "lambda_parameters module pair parameters type_parameter typed_default_parameter "
        "typed_parameter with_item"
    ),
    calls=kinds("call"),
    cases=kinds("case_clause"),
    choices=kinds("conditional_expression"),
    tables=kinds("list tuple"),
    loops=kinds("for_statement"),
    interpolations=kinds("interpolation"),
    effects=kinds("global_statement nonlocal_statement"),
    decorated=kinds("decorated_definition"),
    modules=kinds("module"),
)

_FUNCTIONS = ("function_definition", "lambda")
_SKIP_MARK = re.compile(
    r"\bskip(?:\(|\s*$|\s*[,\]])|skip[iI]f\(\s*True|skipUnless\(\s*False"
    r"|xfail(?:\(\s*(?:reason=[^=]*)?\))?\s*$"
)
_SET_UP = re.compile(r"(?:asyncS|s)etUp\w*|setup_(?:method|class|function|module)")
_STRING = re.compile(r"""(["'])(?:\\.|(?!\1).)*\1""")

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


def _decorators(node: Node) -> list[str]:
    if node.parent is None or node.parent.type != "decorated_definition":
        return []
    return [text(part) for part in parts(node.parent) if part.type == "decorator"]


@lru_cache(maxsize=1)
def _aliases(root: Node) -> dict[str, str]:
    statements = (node for node in parts(root) if node.type == "expression_statement")
    assigned = (part for statement in statements for part in parts(statement))
    return {f"@{text(child(node, 'left'))}": text(child(node, "right")) for node in assigned}


def _skips(node: Node, marks: list[str]) -> bool:
    """A mark may have been given a name at the top of the file. Its reason says nothing."""
    aliases = _aliases([node, *ancestors(node)][-1]) if marks else {}
    said = (_STRING.sub("''", aliases.get(mark, mark)) for mark in marks)
    return any(_SKIP_MARK.search(one) for one in said if "parametrize" not in one)


def _results(function: Node) -> list[Node]:
    """The values that it returns or yields."""
    nodes = descend(function, (*_FUNCTIONS, "class_definition"))
    giving = (one for one in nodes if one.type in ("return_statement", "yield"))
    return [value for one in giving for value in parts(one) if value.type != "none"]


def _is_abstract(node: Node) -> bool:
    owner = next((one for one in ancestors(node) if one.type == "class_definition"), None)
    is_declared = re.search(r"abstract|overload", " ".join(_decorators(node)))
    is_interface = re.search(r"Protocol|ABC|Interface", text(child(owner, "superclasses")))
    last = text(next(reversed(parts(child(node, "body"))), None))
    return bool(
        is_declared or (is_interface and re.match(r"raise NotImplemented|\.\.\.|pass$", last))
    )


def _test_head(node: Node) -> TestHead | None:
    if node.type in ("module", "class_definition"):
        said = [
            text(one)
            for one in parts(child(node, "body") or node)
            if one.type == "expression_statement"
        ]
        marks = [one for one in said if one.startswith(("pytestmark", "pytest.skip("))]
        is_skipped = _skips(node, _decorators(node) + marks)
        return TestHead(text(child(node, "name")), None, is_skipped, is_group=True)
    if node.type != "function_definition" or not text(child(node, "name")).startswith("test"):
        return None
    decorators = _decorators(node)
    if any("fixture" in one.partition("(")[0].split(".")[-1:] for one in decorators) or any(
        one.type in _FUNCTIONS for one in ancestors(node)
    ):
        return None
    is_skipped = _skips(node, decorators)
    return TestHead(text(child(node, "name")), child(node, "body"), is_skipped)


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
    if line.strip():
        return [at(first.start_byte, f"\n{indent} if «ON»: @; return\n{indent} ")]
    return [at(first.start_byte, f"if «ON»: @; return\n{indent}")]


def _old_body(function: Node, old: Node) -> Wrap | None:
    """A name cannot be declared global once it has been used."""
    first, body = _first_statement(function), child(old, "body")
    inside = [*descend(old), *descend(function)]
    if not (first and body) or any(one.type in _NODES.effects for one in inside):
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


def _set_up_body(node: Node) -> Node | None:
    is_hook = node.type == "function_definition" and _SET_UP.fullmatch(text(child(node, "name")))
    return child(node, "body") if is_hook else None


def _cut_out(node: Node) -> Cut | None:
    """A class stays, since another may extend it."""
    if node.type != "function_definition":
        return None
    return Cut(node.parent if node.parent and _decorators(node) else node, "pass")


def _grammar(suffix: str) -> object:
    import tree_sitter_python

    return tree_sitter_python.language()


LANGUAGE = Language(
    name="python",
    files=_FILES,
    grammar=_grammar,
    nodes=_NODES,
    functions=("function_definition",),
    classes=("class_definition",),
    blocks=("module", "block"),
    not_statements=(
        "function_definition",
        "class_definition",
        "decorated_definition",
        "case_clause",
        "future_import_statement",
        "global_statement",
        "nonlocal_statement",
    ),
    has_result=lambda node: bool(_results(node)),
    is_abstract=_is_abstract,
    test_head=_test_head,
    set_up_body=_set_up_body,
    cut_out=_cut_out,
    skips=r"(?:pytest \. (?:skip|xfail)|self \. skipTest|raise (?:unittest \. )?SkipTest)(?s:.*)",
    detects_tests=(
        r"PYTEST_(?:CURRENT_TEST|VERSION)|\b(?:_?pytest|unittest)\b.* sys \. (?:modules|argv)"
        r"|sys \. (?:modules|argv) .*\b(?:pytest|unittest)\b|\btest_?\b.* (?:inspect \. stack"
        r"|_getframe)"
    ),
    exits=r"(?:(?:os|sys) \. )?(?:_?exit|quit)\b|raise SystemExit",
    call='__lj_mark__("«NAME»")',
    trace_call='__lj_mark__("«NAME»-" + __lj_running__())',
    is_running="(__lj_running__() in [«TESTS»])",
    enter_call='__lj_enter__("«NAME»")',
    marks={"line": ("@; ", ""), "unless": ("((", ") or @)")},
    marks_on_own_line=True,  # No semicolon may stand before an `if`.
    frame=_frame,
    wrong_result=lambda node: [
        around(one, "(__lj_wrong__((", "), «ON», lambda: @))") for one in _results(node)
    ],
    no_effect=_no_effect,
    old_body=_old_body,
)
