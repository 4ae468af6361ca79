"""The formats that are read, each in a module of its own."""

from importlib import import_module

from loopjudge.runners.format import Format

_MODULES = (
    "pytest",
    "unittest",
    "jest",
    "vitest",
    "mocha",
    "node",
    "bun",
    "playwright",
    "go",
    "go_json",
    "cargo",
    "nextest",
    "rspec",
    "minitest",
    "phpunit",
    "ctest",
    "tap",
    "prove",
    "bats",
    "maven",
    "gradle",
    "exunit",
)

FORMATS: tuple[Format, ...] = tuple(import_module(f"{__name__}.{name}").FORMAT for name in _MODULES)
