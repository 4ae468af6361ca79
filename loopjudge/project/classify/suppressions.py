"""Comments and files that tell a check what to overlook."""

import re

_DIRECTIVE = (
    r"(?:(?:ruff|flake8): *)?noqa|(?:type|pyright|ty|pyrefly): *ignore|(?:mypy|pyright|pylint):"
    r"|pragma:? *no *(?:cover|branch)|nosec|fmt: *(?:off|skip)|isort: *(?:skip|off)"
    r"|(?:es|ts|ox|style)lint[-:]disable|eslint +[\w@/-]+ *:|@ts-(?:ignore|expect-error|nocheck)"
    r"|(?:biome|prettier|deno-lint)-ignore|(?:istanbul|c8|v8) +ignore|node:coverage"
    r"|nolint|lint:(?:file-)?ignore|#nosec|NOPMD|NOSONAR|CHECKSTYLE[:.]|NOLINT"
    r"|(?:rubocop|standard): *(?:disable|todo)|:nocov:|shellcheck +disable"
)
SUPPRESSION = re.compile(
    rf"(?i)[ \t]*(?:(?:#|//) *(?:{_DIRECTIVE})[^\r\n]*|\{{?/\*+ *(?:{_DIRECTIVE}).*?\*/\}}?"
    r"|#!?\[(?:allow|expect)\(.*?\)\]|#\[rustfmt::skip\]|@Suppress(?:FB)?Warnings\(.*?\))"
)
_SETTINGS_FILE = re.compile(
    r"(?:^|/)(?:\.?(?:ruff|clippy|rustfmt|ty|staticcheck)\.(?:toml|conf)|\.flake8|\.?mypy\.ini"
    r"|\.?pylintrc|pyrightconfig\.json|\.coveragerc|\.bandit|\.isort\.cfg|\.shellcheckrc"
    r"|\.(?:git)?ignore"
    r"|\.(?:eslint|prettier|stylelint|oxlint|nyc|c8)(?:rc[\w.]*|ignore)|biome\.jsonc?"
    r"|(?:eslint|prettier|stylelint|xo)\.config\.\w+|[jt]sconfig[\w.-]*\.json|\.golangci\.\w+"
    r"|\.rubocop[\w.-]*\.yml|\.standard[\w.-]*\.yml|\.simplecov|\.pre-commit-config\.yaml"
    r"|(?:checkstyle|pmd|spotbugs|suppressions)[\w.-]*\.xml|(?:jest|vitest)\.config\.\w+"
    r"|\.?pytest\.(?:ini|toml))$"
)


def configures_check(path: str) -> bool:
    return _SETTINGS_FILE.search(path) is not None
