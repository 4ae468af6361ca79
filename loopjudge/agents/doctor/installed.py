"""What the checks of hooks and of thin agents share."""

from collections.abc import Iterator

from loopjudge.agents.install import shell
from loopjudge.agents.models import Diagnosis, failure


def reinstall(agent: str) -> str:
    return f"run `loopjudge install {agent}`"


def program_faults(agent: str, user: str, command: str) -> Iterator[Diagnosis]:
    if program := shell.missing_program(command):
        yield failure(agent, f"{user} runs {program}, which is gone", reinstall(agent))
