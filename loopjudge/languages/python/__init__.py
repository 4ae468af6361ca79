"""Python."""

from loopjudge.languages.python.editing import EDITING
from loopjudge.languages.python.reading import LANGUAGE

__all__ = ["EDITING", "LANGUAGE"]
