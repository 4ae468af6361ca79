"""How a value is quoted, split or spelt is layout. What it says is not."""

import pytest

from loopjudge.languages.source import parse_source

FILES = {
    "py": "def show(name):\n    return ({})\n",
    "js": "function show(name) {{\n  return {}\n}}\n",
    "rb": "def show(name)\n  {}\nend\n",
}


@pytest.mark.parametrize(
    ("suffix", "was", "now", "are_alike"),
    [
        ("py", "f'Hello {name}'", 'f"Hello {name}"', True),
        ("py", "'Hello, '\n  'you'", '"Hello, you"', True),
        ("py", "'Hello, '  # politely\n  f'dear {name}'", 'f"Hello, dear {name}"', True),
        ("py", r"'it\'s'", '"it\'s"', True),
        ("py", "0x5f", "0x5F", True),
        ("js", r"'it\'s'", '"it\'s"', True),
        ("rb", "'Hello, ' 'you'", '"Hello, you"', True),
        ("py", r"f'Hello\n{name}'", r"f'Bye\n{name}'", False),
        ("py", "'Hello ' f'{name}'", "'Hello ' '{name}'", False),
        ("py", "f'{name}'", "name", False),
        ("py", "name", "name,", False),
        ("py", "1, name", "1, name,", True),
        ("py", "f'{name}' + name", "f'{name}+{name}'", False),
        ("py", r"'a\\'", "'a'", False),
        ("js", r"`Hello\n${name}`", r"`Bye\n${name}`", False),
        ("rb", r'"Hello\n#{name}"', r'"Bye\n#{name}"', False),
    ],
)
def test_two_spellings(suffix, was, now, are_alike):
    old, new = (
        parse_source(f"show.{suffix}", FILES[suffix].format(text).encode()) for text in (was, now)
    )
    assert (old.functions[0].shape == new.functions[0].shape) is are_alike
