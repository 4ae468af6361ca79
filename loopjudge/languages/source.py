"""From a file's bytes to a `Source`."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from loopjudge.languages.answers import literal_answers, parameters
from loopjudge.languages.language import ancestors, child, text
from loopjudge.languages.models import Flaw, Function, Source
from loopjudge.languages.names import language_of
from loopjudge.languages.outline import Body, Outline, Step
from loopjudge.languages.stubs import ASSIGNS, LOGS, find_placeholders, is_stub, refuses_on_purpose
from loopjudge.languages.tests import find_tests
from loopjudge.languages.tokens import of_kind, said, shape, words
from loopjudge.languages.tree import tree_of

_NO_RESULT = re.compile(r"pass|\.\.\.|(?:return ?)?(?:None|null|nil|undefined)?;?")
_INCIDENTAL_NAME = re.compile(
    r"main|init|__(?:repr|del|hash|dir)__|drop|fmt|toString|GoString|hashCode|inspect"
)
_CONSTRUCTS = re.compile(r"__init__|__str__|constructor|initialize")
_ERROR = re.compile(r"\w*(?:Error|Exception)")
_WORKS_OUT = re.compile(r" (?:[-/?<>]|//|if) ")
_MUTATES = re.compile(
    r"([@$\w]+)(?: \. \w+)* \. (?i:\w+!|(?:push|pop|shift|append|add|insert|put|set|update"
    r"|delete|remove|clear|save|store|write|execute|commit|emit|send|each)\w*)(?: |$)"
)
_ONLY_REBINDS = re.compile(r"\w+ (?:[-+*/|&]+=|\+\+|--|:?=)")
_ONLY_SET_UP = re.compile(
    r"(?i)\b(?:listen|log(?:ger|ging)?|morgan|dotenv|colou?rs?|isTTY|isatty)\b"
)
_ALIAS = re.compile(r"(\w+) = process \. env \. (NODE_ENV)(?: \|\| \w+| \?\? \w+)?$")
_IS_MAIN = re.compile(r"__name__|require\.main|import\.meta|module\.parent|__FILE__|argv|ARGV")


def parse_source(path: str, content: bytes, *, is_test_file: bool = False) -> Source:
    """For a path whose language is known. Any bytes will do."""
    # Compilers take a carriage return alone for the end of a line, and the grammars do not.
    content = content if b"\n" in content else content.replace(b"\r", b"\n")
    outline = Outline(tree_of(path, content))
    root, name = outline.root, language_of(path) or ""
    tokens = outline.tokens.of(root, [] if is_test_file else outline.test_code)
    tests, set_ups = find_tests(outline, [root] if is_test_file else outline.test_code)
    names, literals = of_kind("name", tokens), of_kind("literal", tokens)
    flaws = tuple(_flaws(outline))
    if is_test_file:
        return Source(
            path, name, content, flaws, tests=tests, set_ups=set_ups, names=names, literals=literals
        )
    return Source(
        path,
        name,
        content,
        flaws,
        shape=shape(tokens),
        functions=tuple(_function(outline, body) for body in outline.functions),
        tests=tests,
        defined=frozenset(outline.defined),
        names=names,
        literals=literals,
        bases=outline.bases,
        test_detections=tuple(step.statement for step in _test_detections(outline)),
        load_exits=tuple(step.statement for step in _load_exits(outline)),
    )


def _flaws(outline: Outline) -> Iterator[Flaw]:
    functions = {body.node.id for body in outline.functions}
    pending = [(outline.root, outline.root)] if outline.root.has_error else []
    while pending:
        node, holder = pending.pop()
        holder = node if node.id in functions else holder
        inner = [part for part in node.children if part.has_error]
        if node.is_error or not inner:
            unread = node if holder is outline.root else holder
            yield Flaw(node.start_point[0] + 1, shape(outline.tokens.of(unread)))
        else:
            pending += [(part, holder) for part in reversed(inner)]


def _function(outline: Outline, body: Body) -> Function:
    language, inside = outline.language, child(body.node, "body")
    # A marker in code that was misread could break the file.
    is_idle = (
        body.node.has_error
        or language.is_abstract(body.node)
        or refuses_on_purpose(body, body.steps)
    )
    steps = [] if is_idle else body.steps
    return Function(
        name=body.name,
        owner=body.owner,
        line=(child(body.node, "name") or body.node).start_point[0] + 1,
        start=body.node.start_byte,
        end=body.node.end_byte,
        shape=shape(outline.tokens.of(inside)),
        statements=tuple(step.statement for step in steps),
        is_stub=not is_idle and inside is not None and is_stub(outline, body),
        placeholders=tuple(find_placeholders(outline, body)) if steps else (),
        has_result=language.has_result(body.node),
        has_effects=_has_effects(outline, body),
        is_incidental=_is_incidental(body, steps) or _makes_an_error(outline, body),
        does_nothing=all(_NO_RESULT.fullmatch(text(step.node)) for step in steps),
        literal_answers=tuple(literal_answers(outline, body)) if steps else (),
    )


def _is_incidental(body: Body, steps: list[Step]) -> bool:
    """A method that does nothing is a hook for subclasses. A function that does nothing is not."""
    done = [step.words for step in steps if not (body.owner and step.words in ("pass", "..."))]
    return bool(_INCIDENTAL_NAME.fullmatch(body.name)) or all(map(LOGS.match, done))


def _makes_an_error(outline: Outline, body: Body) -> bool:
    """It only keeps what it is given. Its tests see that an error of its class is raised."""
    classes = [body.owner, *outline.bases.get(body.owner, ())] if body.owner else []
    constructs = body.name == body.owner or _CONSTRUCTS.fullmatch(body.name)
    works = any(step.inner or _WORKS_OUT.search(said(step.tokens)) for step in body.steps)
    return bool(constructs) and not works and any(map(_ERROR.fullmatch, classes))


def _has_effects(outline: Outline, body: Body) -> bool:
    """A statement calls something, or assigns, other than on a variable of its own."""
    own = {
        name
        for step in body.steps
        if (assigned := ASSIGNS.match(step.words)) and " . " not in assigned[1]
        for name in assigned[1].split()
    } - parameters(outline, body)
    for step in body.steps:
        if not own.issuperset(_MUTATES.findall(step.words)):
            return True
        if step.node.type in outline.language.nodes.effects:
            return True
        tokens = [one for one in step.tokens if one.text not in ("await", "del", "delete", "*")]
        if tokens and tokens[0].kind == "name" and tokens[0].text not in own:
            is_value = (
                step.kind == "value" and "assignment" not in step.node.type
            ) or step.node.type.endswith("declaration")
            if not (is_value or _ONLY_REBINDS.match(step.words) or _is_only_a_value(step)):
                return True
    return False


def _is_only_a_value(step: Step) -> bool:
    """The last expression of a block in Rust or Ruby, unless it assigns."""
    node = step.node
    following = node.next_named_sibling
    while following and "comment" in following.type:
        following = following.next_named_sibling
    is_last = "statement" not in node.type and following is None
    return bool(LOGS.match(step.words)) or (
        is_last and not re.search(r" (?:[-+|]*=|<<) ", step.words)
    )


def _test_detections(outline: Outline) -> Iterator[Step]:
    pattern, bodies = re.compile(outline.language.detects_tests), (outline.top, *outline.functions)
    every = [step.words for body in bodies for step in body.steps]
    aliases = {found[1]: found[2] for found in map(_ALIAS.search, every) if found}
    for body in bodies:
        for step in body.steps:
            spelt_out = " ".join(aliases.get(word, word) for word in step.words.split(" "))
            if pattern.search(spelt_out) and not _only_sets_up(outline, body, step):
                yield step


def _only_sets_up(outline: Outline, body: Body, step: Step) -> bool:
    """It switches logging, colours or a server's start, and gives no result of its own."""
    inside = range(step.node.start_byte + 1, step.node.end_byte)
    results = (
        one.words
        for one in body.steps
        if one.node.start_byte in inside and one.words.startswith("return ")
    )
    has_result = any("log" not in one.lower() for one in results)
    return not has_result and bool(_ONLY_SET_UP.search(words(outline.tokens.of(step.node))))


def _load_exits(outline: Outline) -> Iterator[Step]:
    for body in (outline.top, *(one for one in outline.functions if one.name == "init")):
        for step in body.steps:
            if re.match(outline.language.exits, step.words) and not _is_guarded(step.node):
                yield step


def _is_guarded(node: Node) -> bool:
    """What the grammar has misread may be the inside of a function."""
    return any(
        outer.is_error or _IS_MAIN.search(text(child(outer, "condition")))
        for outer in ancestors(node)
    )
