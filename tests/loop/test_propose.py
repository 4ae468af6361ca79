import os

import pytest

from loopjudge.loop.commands.propose import propose_test_command
from tests.conftest import project

__all__ = ["project"]  # A project with files, where the other tests here have only the loop.

SCRIPT = '{"scripts": {"test": "jest"}}'


@pytest.mark.skipif(os.name == "nt", reason="the commands are spelt for POSIX")
@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({}, None),
        ({"Makefile": "test: build\n\tpytest", "package.json": SCRIPT}, "make test"),
        ({"Makefile": "test := 1\n", "go.mod": ""}, "go test -v ./..."),
        ({"package.json": "\ufeff" + SCRIPT}, "npm test"),
        ({"package.json": SCRIPT, "pnpm-lock.yaml": ""}, "pnpm test"),
        ({"package.json": SCRIPT.replace("jest", "echo no test specified")}, None),
        ({"package.json": "[1", "tests/test_a.py": ""}, "pytest"),
        ({"package.json/x": "", "pytest.ini": "", "uv.lock": ""}, "uv run python -m pytest"),
        ({"pyproject.toml": "[tool.pytest]", ".venv/bin/python": ""}, ".venv/bin/python -m pytest"),
        ({"manage.py": "", "shop/tests/a.py": ""}, "python manage.py test"),
        ({"Cargo.toml": "", "tests/a.rs": ""}, "cargo test --no-fail-fast"),
        ({"pom.xml": "", "mvnw": ""}, "./mvnw -B test"),
        ({"test.sh": ""}, "sh test.sh"),
    ],
)
def test_the_command_follows_from_the_files(project, files, command):
    project.write(files)
    assert propose_test_command(project.root) == command
