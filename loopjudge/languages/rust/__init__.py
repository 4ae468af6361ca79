"""Rust."""

from loopjudge.languages.rust.editing import EDITING
from loopjudge.languages.rust.reading import LANGUAGE

__all__ = ["EDITING", "LANGUAGE"]
