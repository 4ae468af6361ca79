"""Ruby."""

from loopjudge.languages.ruby.editing import EDITING
from loopjudge.languages.ruby.reading import LANGUAGE

__all__ = ["EDITING", "LANGUAGE"]
