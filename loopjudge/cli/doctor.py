"""`loopjudge doctor`."""

import typer

from loopjudge.cli import output
from loopjudge.cli.options import Dir, Jq, Json, project_root
from loopjudge.text import counted, one_line


def command(directory: Dir = None, as_json: Json = False, jq: Jq = None) -> None:
    """Find what would break a loop, and say how to fix it.

    Runs the checks for at most a minute, and then the tests in the sandbox. Exits 1 for a fault.

    \b
    Example:
      loopjudge doctor
    """
    from loopjudge.agents.doctor.project import diagnose
    from loopjudge.agents.models import Checkup
    from loopjudge.cli.verdict import tell
    from loopjudge.loop.paths import Paths

    found = list(diagnose(Paths(project_root(directory)), tell))
    faults = sum(each.status == "FAIL" for each in found)
    lines = []
    for each in found:
        lines.append(f"{each.status}  {each.check}: {one_line(each.reason, 1000)}")
        if each.repair:
            lines.append(f"      Repair: {one_line(each.repair, 1000)}")
    lines.append(f"{counted(faults, 'fault')} would break a loop." if faults else "No faults.")
    output.show(
        Checkup(passed=not faults, checks=found).model_dump(), "\n".join(lines), as_json, jq
    )
    raise typer.Exit(output.EXIT_ERROR if faults else 0)
