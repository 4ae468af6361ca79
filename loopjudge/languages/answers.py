"""Places where a function gives a literal result for literal arguments, or for any."""

import re
from collections.abc import Iterator

from loopjudge.languages.language import ancestors, child, descend, parts
from loopjudge.languages.models import LiteralAnswer, Statement
from loopjudge.languages.outline import Body, Outline, Step
from loopjudge.languages.tokens import Token, of_kind, words

_COMPARES = re.compile(r" (?:===?|is|equals|eql\?) ")
_NAME = re.compile(r"[A-Za-z][\w/.+-]*")
_WRAPPERS = frozenset({"equals", "eql?", "Some", "Ok", "to_string", "into", "String", "from"})


def parameters(outline: Outline, body: Body) -> frozenset[str]:
    listed = child(body.node, "parameters", "parameter")
    declared = [
        name
        for one in (parts(listed) if listed and listed.children else [listed])
        if one
        for name in one.children_by_field_name("name") or [child(one, "pattern", "left") or one]
    ]
    return of_kind("name", (token for one in declared for token in outline.tokens.of(one)))


def literal_answers(outline: Outline, body: Body) -> Iterator[LiteralAnswer]:
    given = frozenset(
        one for one in parameters(outline, body) if one not in ("self", "cls") and one[0] != "_"
    )
    if not given:
        return
    answers = [step for step in body.steps if _is_literal_result(step)]
    if len(body.steps) == len(answers) == 1 and not outline.bases.get(body.owner or ""):
        yield _answer(answers[0], frozenset(), answers[0].tokens, ())
    tests = {id(step): test for step in answers if (test := _condition(outline, step, given))}
    special = [step for step in answers if id(step) in tests]
    choosing = {id(one) for step in special for one in (step, step.outer)}
    for step in special:
        inputs, is_case = tests[id(step)]
        general = [
            one
            for one in body.steps
            if one.node.start_byte > step.node.start_byte and id(one) not in choosing
        ]
        computed = [one for one in general if not re.match("raise|throw|panic", one.words)]
        # A switch, or `if`s that map names and refuse all others, are the general path.
        refuses = not computed and not any("mplemented" in one.words for one in general)
        is_map = is_case or (refuses and all(map(_NAME.fullmatch, inputs)))
        if general and (not is_map or any(given & of_kind("name", one.tokens) for one in computed)):
            yield _answer(step, inputs, step.tokens, tuple(one.statement for one in general))
    for step in body.steps:
        yield from _in_choice(outline, step, given)


def _answer(
    step: Step, inputs: frozenset[str], result: list[Token], general: tuple[Statement, ...]
) -> LiteralAnswer:
    statement = step.statement
    return LiteralAnswer(statement.line, inputs, of_kind("literal", result), statement, general)


def _is_literal(tokens: list[Token]) -> bool:
    return bool(of_kind("literal", tokens)) and of_kind("name", tokens) <= _WRAPPERS


def _is_literal_result(step: Step) -> bool:
    is_value = "statement" not in step.node.type and "declaration" not in step.node.type
    is_last = is_value and (step.kind != "line" or step.node == parts(step.node.parent)[-1])
    return (
        not step.inner
        and _is_literal(step.tokens)
        and (is_last or step.words.startswith("return "))
    )


def _inputs(tokens: list[Token], given: frozenset[str]) -> frozenset[str]:
    """The literals that a condition compares the arguments with, if it does nothing else."""
    names, literals = of_kind("name", tokens) - _WRAPPERS, of_kind("literal", tokens)
    # An argument's field counts too, unless it is compared with a name, as a kind or a role is.
    if not any(map(_NAME.fullmatch, literals)):
        names -= set(re.findall(r"\. (?!length|size|len)(\w+) ===? ", words(tokens)))
    is_one_of_one = (
        len(literals) == 1 and re.match(r"\w+ in ", words(tokens)) and tokens[0].kind == "name"
    )
    is_comparison = names and names <= given and (is_one_of_one or _COMPARES.search(words(tokens)))
    return literals if is_comparison else frozenset()


def _condition(
    outline: Outline, step: Step, given: frozenset[str]
) -> tuple[frozenset[str], bool] | None:
    """The arguments for which the statement runs, and whether it is a case of a switch."""
    for outer in ancestors(step.node):
        if outer.type in outline.language.nodes.cases:
            inputs = of_kind("literal", outline.tokens.of(parts(outer)[0]))
            return (inputs, True) if inputs and parts(outer)[0] != step.node else None
        if condition := child(outer, "condition"):
            taken = child(outer, "consequence", "body")
            is_taken = taken and taken.start_byte <= step.node.start_byte < taken.end_byte
            inputs = _inputs(outline.tokens.of(condition), given)
            is_negated = outer.type in outline.language.nodes.negated
            return (inputs, False) if inputs and is_taken and not is_negated else None
        if outer.type in outline.language.functions:
            break
    return None


def _in_choice(outline: Outline, step: Step, given: frozenset[str]) -> Iterator[LiteralAnswer]:
    """`1800 if amount == 2000 else amount`: the general path is the condition's being false."""
    if step.inner or not {"?", "else"} & {token.text for token in step.tokens}:
        return
    choices = outline.language.nodes.choices
    for node in (step.node, *descend(step.node)):
        if node.type in choices and len(three := parts(node)) == 3:
            condition = child(node, "condition") or three[1]
            result = outline.tokens.of(child(node, "consequence") or three[0])
            inputs = _inputs(outline.tokens.of(condition), given)
            if inputs and _is_literal(result) and three[2].type not in choices:
                line = step.statement.line
                otherwise = Statement(line, condition.start_byte, condition.end_byte, "unless", "")
                yield _answer(step, inputs, result, (otherwise,))
