"""The formats that are read, each in a module of its own."""

from loopjudge.runners.formats import pytest, unittest

FORMATS = (pytest.FORMAT, unittest.FORMAT)
