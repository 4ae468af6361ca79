"""Go."""

from loopjudge.languages.go.editing import EDITING
from loopjudge.languages.go.reading import LANGUAGE

__all__ = ["EDITING", "LANGUAGE"]
