import pytest
from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml

from loopjudge.text import markdown_line


@pytest.mark.parametrize(
    "text",
    ["~~gone~~", "[a](http://b)", "![a](b)", "<b>", "# a", "12. a", "- a", "---", "&amp;", "_a_"],
)
def test_markdown_shows_the_text_as_it_is(text):
    shown = MarkdownIt("commonmark").enable("strikethrough").render(markdown_line(text))
    assert shown == f"<p>{escapeHtml(text)}</p>\n"


def test_githubs_own_markup_is_escaped_and_plain_text_is_not():
    assert markdown_line("https://a www.b.c $x$") == r"https\://a www\.b.c \$x\$"
    assert markdown_line("1.5 test_a - b#2!") == "1.5 test_a - b#2!"
