"""Edits by which a file can do what its older version did, in the same run."""

from loopjudge.languages.language import Wrap, child
from loopjudge.languages.models import Source
from loopjudge.languages.outline import Body, Outline
from loopjudge.languages.tokens import is_within, shape
from loopjudge.languages.tree import tree_of


def old_bodies(old: Source, new: Source) -> list[Wrap] | None:
    """One for each edited function. None unless all else in the file has only gained."""
    if old.flaws or new.flaws:
        return None
    then, now = _File(old), _File(new)
    if not is_within(then.around, now.around):
        return None
    wraps = []
    for head, olds in then.functions.items():
        news = now.functions.get(head, [])
        if len(olds) != len(news):
            return None
        for was, body in zip(olds, news, strict=True):
            if then.shape_of(was) != now.shape_of(body):
                if not (wrap := now.outline.language.old_body(body.node, was.node)):
                    return None
                wraps.append(wrap)
    return wraps


class _File:
    def __init__(self, source: Source) -> None:
        outline = self.outline = Outline(tree_of(source.path, source.content))
        outermost: list[Body] = []
        for body in outline.functions:
            if not outermost or body.node.start_byte >= outermost[-1].node.end_byte:
                outermost.append(body)
        self.functions: dict[tuple[str | None, str, str], list[Body]] = {}
        """By all of each but its body."""
        for body in outermost:
            head = outline.tokens.of(body.node, filter(None, [child(body.node, "body")]))
            self.functions.setdefault((body.owner, body.name, shape(head)), []).append(body)
        rest = outline.tokens.of(outline.root, (body.node for body in outermost))
        self.around = [token.text for token in rest]

    def shape_of(self, body: Body) -> str:
        return shape(self.outline.tokens.of(body.node))
