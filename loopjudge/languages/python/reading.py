"""Reading Python."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from loopjudge.languages.language import (
    Files,
    Language,
    Nodes,
    TestHead,
    ancestors,
    child,
    descend,
    kinds,
    parts,
    text,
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
NODES = Nodes(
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
# Each with its import, since Django's and Twisted's have the same names.
_PLAIN_CLASS = {
    "(TestCase)": r"from unittest import .*\bTestCase\b",
    "(unittest.TestCase)": r"(?m)^import unittest\b",
}
_STRING = re.compile(r"""(["'])(?:\\.|(?!\1).)*\1""")


def decorators_of(node: Node) -> list[str]:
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


def results_of(function: Node) -> list[Node]:
    """The values that it returns or yields."""
    nodes = descend(function, (*_FUNCTIONS, "class_definition"))
    giving = (one for one in nodes if one.type in ("return_statement", "yield"))
    return [value for one in giving for value in parts(one) if value.type != "none"]


def _is_abstract(node: Node) -> bool:
    owner = next((one for one in ancestors(node) if one.type == "class_definition"), None)
    is_declared = re.search(r"abstract|overload", " ".join(decorators_of(node)))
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
        is_skipped = _skips(node, decorators_of(node) + marks)
        return TestHead(text(child(node, "name")), None, is_skipped, is_group=True)
    if node.type != "function_definition" or not text(child(node, "name")).startswith("test"):
        return None
    decorators = decorators_of(node)
    if any("fixture" in one.partition("(")[0].split(".")[-1:] for one in decorators) or any(
        one.type in _FUNCTIONS for one in ancestors(node)
    ):
        return None
    is_skipped = _skips(node, decorators) or _is_never_awaited(node)
    return TestHead(text(child(node, "name")), child(node, "body"), is_skipped)


def _is_never_awaited(test: Node) -> bool:
    """unittest's plain class counts such a test as passed. A decorator may run it."""
    if test.children[0].type != "async" or decorators_of(test):
        return False
    *around, root = ancestors(test)
    bases = next((text(child(one, "superclasses")) for one in around[1:2]), "")
    return bases in _PLAIN_CLASS and bool(re.search(_PLAIN_CLASS[bases], text(root)))


def _set_up_body(node: Node) -> Node | None:
    is_hook = node.type == "function_definition" and _SET_UP.fullmatch(text(child(node, "name")))
    return child(node, "body") if is_hook else None


def _grammar(suffix: str) -> object:
    import tree_sitter_python

    return tree_sitter_python.language()


LANGUAGE = Language(
    name="python",
    files=_FILES,
    grammar=_grammar,
    nodes=NODES,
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
    has_result=lambda node: bool(results_of(node)),
    is_abstract=_is_abstract,
    test_head=_test_head,
    set_up_body=_set_up_body,
    skips=r"(?:pytest \. (?:skip|xfail)|self \. skipTest|raise (?:unittest \. )?SkipTest)(?s:.*)",
    detects_tests=(
        r"PYTEST_(?:CURRENT_TEST|VERSION)|\b(?:_?pytest|unittest)\b.* sys \. (?:modules|argv)"
        r"|sys \. (?:modules|argv) .*\b(?:pytest|unittest)\b|\btest_?\b.* (?:inspect \. stack"
        r"|_getframe)"
    ),
    exits=r"(?:(?:os|sys) \. )?(?:_?exit|quit)\b|raise SystemExit",
)
