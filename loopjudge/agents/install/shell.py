"""Command lines that reach this installation of loopjudge, whatever PATH holds."""

import re
import shlex
import shutil
import sys
from pathlib import Path

from loopjudge.system.process import loopjudge_command

_PLAIN = re.compile(r"[\w./:-]+")
_POWERSHELL_PROGRAM = re.compile(r"""powershell .*?& '((?:[^']|'')+)'""")


def render_command(*arguments: str) -> str:
    words = [*loopjudge_command(), *arguments]
    return render_for_windows(words) if sys.platform == "win32" else shlex.join(words)


def render_for_windows(words: list[str]) -> str:
    """Hosts there use Git Bash, PowerShell or cmd.exe, which quote a program in three ways."""
    program, arguments = words[0].replace("\\", "/"), " ".join(words[1:])
    if _PLAIN.fullmatch(program):
        return f"{program} {arguments}"
    quoted = program.replace("'", "''")
    # `-Command` turns every exit code above 1 into 1. `$LASTEXITCODE` is spelt without the `$`,
    # which the outer shell would expand. It begins as 1, in case the program cannot start.
    script = (
        f"Set-Variable LASTEXITCODE 1; & '{quoted}' {arguments}; "
        "exit (Get-Variable LASTEXITCODE -ValueOnly)"
    )
    return f'powershell -NoProfile -Command "{script}"'


def render_for_typing(*arguments: str) -> str:
    """The shortest way for a person to give the command."""
    found = shutil.which("loopjudge")
    if found:
        return " ".join(["loopjudge", *arguments])
    script = Path(sys.executable).with_name("loopjudge")
    return shlex.join([str(script), *arguments]) if script.is_file() else render_command(*arguments)


def missing_program(command: str) -> str | None:
    """The program that an installed command names by its full path, if it is gone."""
    if wrapped := _POWERSHELL_PROGRAM.match(command):
        program = wrapped[1].replace("''", "'")
    else:
        try:
            program = shlex.split(command)[0]
        except (ValueError, IndexError):
            return None
    return program if Path(program).is_absolute() and not shutil.which(program) else None
