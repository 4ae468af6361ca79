"""Lists of paths in the syntax of .gitignore."""

import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

from pathspec import GitIgnoreSpec


@lru_cache(maxsize=256)
def parse_patterns(lines: tuple[str, ...]) -> Callable[[str], bool | None]:
    """Tells whether a path is named (True), taken back with `!` (False) or not spoken of."""
    valid = []
    with warnings.catch_warnings(action="ignore"):
        for line in lines:
            # Like git, pass over a line that is no pattern.
            with suppress(ValueError, re.error):
                GitIgnoreSpec.from_lines([line])
                valid.append(line)
        spec = GitIgnoreSpec.from_lines(valid)
    return lambda path: spec.check_file(path).include
