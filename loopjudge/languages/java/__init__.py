"""Java."""

from loopjudge.languages.java.editing import EDITING
from loopjudge.languages.java.reading import LANGUAGE

__all__ = ["EDITING", "LANGUAGE"]
