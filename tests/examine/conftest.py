import pytest

from loopjudge.sandbox.runs import Sandbox


@pytest.fixture
def sizes(monkeypatch):
    """How many tests each run in the sandbox executes."""
    found, real = [], Sandbox.test

    def counting(*arguments, **options):
        result = real(*arguments, **options)
        found.append(result.tests.executed)
        return result

    monkeypatch.setattr(Sandbox, "test", counting)
    return found
