"""JavaScript and TypeScript."""

from loopjudge.languages.javascript.editing import EDITING
from loopjudge.languages.javascript.reading import LANGUAGE

__all__ = ["EDITING", "LANGUAGE"]
