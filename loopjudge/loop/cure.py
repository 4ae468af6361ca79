"""Going on with a run that stopped for an unexamined change, or for old failures.

A run pins its settings, so that the agent cannot lower the bar. This is the one exception: the
person was told which setting to change, and the same change must then be judged again.
"""

from contextlib import suppress

from loopjudge.config import read_config
from loopjudge.errors import InputError
from loopjudge.loop.model.fold import fold
from loopjudge.loop.model.inputs import Inputs
from loopjudge.loop.model.records import Cured
from loopjudge.loop.model.request import Request
from loopjudge.loop.model.run import Run
from loopjudge.loop.store.journal import Journal


def with_cure(journal: Journal, run: Run, inputs: Inputs, request: Request) -> Run:
    """The run, open again if the setting has changed and a verdict is asked for anew."""
    if not run.awaits_cure or run.settings is None:
        return run
    is_saved_again = inputs.report and run.report and inputs.report.saved != run.report.saved
    is_from_the_agent = request.caller is not None and request.caller == run.session
    if is_from_the_agent or not (request.own_report or is_saved_again):
        return run
    with suppress(InputError):
        cured = run.settings.cured_by(read_config(journal.paths.root).with_levels(run.flags))
        if cured != run.settings:
            record = Cured(settings=cured, judges_report=request.own_report is None)
            if not request.dry_run:
                journal.append(record)
            return fold(run, record)
    return run
