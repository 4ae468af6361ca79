"""Code that only says that it is still to be written: a whole function, or one of its branches."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from loopjudge.languages.answers import parameters
from loopjudge.languages.language import descend, text
from loopjudge.languages.models import Placeholder
from loopjudge.languages.outline import Body, Outline, Step
from loopjudge.languages.tokens import of_kind, said, words

LOGS = re.compile(r"(?i)(?:(?:self|this) \. )?_?(?:log(?:ger|ging)?|console|slog|warnings) [.:]")
ASSIGNS = re.compile(r"(?:(?:let|const|var|final|mut) )*([\w.$<> ]+?) (?:: [^=]+ )?:?=(?: |$)")

_ADMITS = re.compile(r"(?i:not (?:yet )?(?:been )?implemented)")
_UNWRITTEN = re.compile(
    rf"{_ADMITS.pattern}|(?i:unimplemented|implement me|(?:todo|fixme)\W+implement"
    r"|(?:placeholder|stub|in a real) implementation)|NotImplemented"
)
_NOT_YET = re.compile(
    rf"{_UNWRITTEN.pattern}|(?i:^\W*(?:todo|stub)(?::|$))|\bTODO\b|\bFIXME\b"
    r"|UnsupportedOperationException$"
)
_LATER = re.compile(r"\bTODO\b|\bFIXME\b|(?i:not (?:\w+ed yet|yet \w+ed)\b)")
_FAILS = re.compile(
    r"(?:raise|throw|panic|fail|unreachable)\b|return .*\b(?:errors \. New|Errorf|Err|reject)\b"
)
_HTTP_STATUS = ("Not Implemented", "501 Not Implemented")
_SEARCHES = re.compile(
    r"(?i) (?:in|[!=]==?|\w*(?:includ|contain|match|search|index|with|prefix)\w*) "
)
_MAX_LITERALS = 6
_STUB_MACRO = re.compile(r"(?:todo|unimplemented) !")
_MEANT = re.compile(r"(?i)support|cannot|can't|not allowed|instead")
_FOR_SUBCLASSES = re.compile(r"(?i)subclass|overrid|abstract|deriv|must ")
_NOTHING = r"(?:None|null|nil|undefined|[Ff]alse|0|\[ \])"
_TRIVIAL = re.compile(rf"pass|\.\.\.|nil|return ?(?:{_NOTHING}(?: ,)? ?)*")
# Keeps a compiler or a linter quiet about an argument that is not used, or ends a branch.
_SAYS_NOTHING = re.compile(r"(?:let )?_ (?:, _ )*=|(?:del|void) \w+|(?:break|return)$")
_FOR_ALL_THE_REST = re.compile(r"(?:^| )(?:else|default|_)(?: :| =>| ->)?$")
_HANDLER = re.compile(r"except|catch|rescue")
_OWN = frozenset({"self", "cls", "this"})


def is_stub(outline: Outline, body: Body) -> bool:
    return _only_promises(outline, body, body.steps, _comments(body.node), _NOT_YET)


def refuses_on_purpose(body: Body, steps: list[Step]) -> bool:
    """`steps` are all of the body's, or those of a branch."""
    essence = _essence(steps)
    message = " ".join(_messages(steps))
    if len(essence) != 1 or not (_FAILS.match(essence[0].words) or _ADMITS.search(message)):
        return False
    is_meant = _MEANT.search(message) or (body.owner and _FOR_SUBCLASSES.search(message))
    return bool(is_meant) and not _LATER.search(message)


def find_placeholders(outline: Outline, body: Body) -> Iterator[Placeholder]:
    """A TODO in a branch is often a mere reminder, so this one must speak of implementing."""
    branches: dict[Node, list[Step]] = {}
    for step in body.steps:
        if step.outer and step.node.parent and not _handles_an_error(step.node.parent):
            branches.setdefault(step.node.parent, []).append(step)
    for block, steps in branches.items():
        is_open = _only_promises(outline, body, steps, _comments_of_block(block), _UNWRITTEN)
        if is_open and not (refuses_on_purpose(body, steps) or _is_for_the_rest(outline, steps[0])):
            statements = (one.statement for step in steps for one in step.and_those_around())
            yield Placeholder(steps[0].statement, frozenset(statements))


def _only_promises(
    outline: Outline, body: Body, steps: list[Step], comments: Iterator[str], note: re.Pattern[str]
) -> bool:
    essence, messages = _essence(steps), _messages(steps)
    if len(essence) > 1 or any(step.inner for step in essence):
        return False
    for step in essence:
        if _STUB_MACRO.match(step.words):
            return True
        if _FAILS.match(step.words):
            if step.words.endswith("OperationException") and "@Override" in text(body.node):
                return False
            is_unfinished = "Unsupported" in step.words and any(map(_LATER.search, messages))
            return is_unfinished or any(map(note.search, [step.words, *messages]))
    admissions = [one for one in messages if _ADMITS.search(one) and one not in _HTTP_STATUS]
    if admissions and not any(map(_only_mentions, essence)):
        return True
    is_idle = all(
        _TRIVIAL.fullmatch(one.words) or _is_canned(outline, body, one) for one in essence
    )
    return is_idle and any(map(note.search, comments))


def _only_mentions(step: Step) -> bool:
    """It looks for such words, has them in a table, or names a status or an error by them."""
    form = said(step.tokens)
    is_a_name = form in ('return "', '"') and not _LATER.search(step.words)
    return is_a_name or bool(_SEARCHES.search(form)) or form.count('"') > _MAX_LITERALS


def _is_canned(outline: Outline, body: Body, step: Step) -> bool:
    """A result that is written out, in a function that is given something to work on."""
    given, names = parameters(outline, body) - _OWN, of_kind("name", step.tokens)
    if not (step.words.startswith("return ") and given and names.isdisjoint(given | _OWN)):
        return False
    is_worked_out = any(one.type in outline.language.nodes.calls for one in descend(step.node))
    return bool(of_kind("literal", step.tokens)) and not is_worked_out


def _handles_an_error(block: Node) -> bool:
    return bool(block.parent and _HANDLER.match(block.parent.type))


def _is_for_the_rest(outline: Outline, first: Step) -> bool:
    """Such a branch guards against values that nobody has thought of."""
    head = outline.tokens.between((first.outer or first).node.start_byte, first.node.start_byte)
    return bool(_FOR_ALL_THE_REST.search(words(head[-2:])))


def _essence(steps: list[Step]) -> list[Step]:
    """Without logging, discarded arguments and the message of a final error."""
    steps = [one for one in steps if not (LOGS.match(one.words) or _SAYS_NOTHING.match(one.words))]
    if len(steps) == 2 and _FAILS.match(steps[1].words) and not steps[0].inner:
        assigned = ASSIGNS.match(steps[0].words)
        if assigned and assigned[1].split()[-1] in of_kind("name", steps[1].tokens):
            return steps[1:]
    return steps


def _messages(steps: list[Step]) -> list[str]:
    return sorted(of_kind("literal", (token for step in steps for token in step.tokens)))


def _comments(node: Node) -> Iterator[str]:
    return (text(one) for one in descend(node) if "comment" in one.type)


def _comments_of_block(block: Node) -> Iterator[str]:
    """Some grammars put its first ones before it."""
    yield from _comments(block)
    while block.prev_sibling and "comment" in (block := block.prev_sibling).type:
        yield text(block)
