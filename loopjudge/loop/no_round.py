"""The stops that are no round, because the agent has done no work that tests could judge."""

from functools import partial

from loopjudge.change.archive import BaselineFiles, open_past, read_now
from loopjudge.change.baseline import Baseline
from loopjudge.change.commits import find_arrivals, made_elsewhere
from loopjudge.change.hidden import protection_of
from loopjudge.change.joining import Joined
from loopjudge.loop.model.run import Run
from loopjudge.loop.paths import Paths
from loopjudge.project.classify.documentation import is_documentation
from loopjudge.project.classify.generated import is_source
from loopjudge.project.tree.listing import Files, differing, digest


def is_no_round(paths: Paths, run: Run, today: Files) -> bool:
    """The files are a state from before the prompt, or only their documentation differs."""
    if run.idle_code is None or run.baseline is None or not run.is_unburdened:
        return False
    if digest(today) in run.earlier_prompts:
        return True
    with open_past(paths.tree, run.baseline, today) as past:
        states = _states_without_work(paths, run.baseline, run.parked, past, today) if past else []
    return any(_differs_only_in_docs(paths, run, state, today) for state in states)


def _states_without_work(
    paths: Paths, baseline: Baseline, parked: list[str], past: BaselineFiles, today: Files
) -> list[Files]:
    """The baseline; and what a pull or a checkout alone would have left."""
    states = [past.files]
    if baseline.origin is None:
        return states
    if arrivals := find_arrivals(paths.tree, baseline.origin, parked):
        for leaves in (False, True):
            joined = Joined(paths.tree, baseline, past, today)
            joined.take(arrivals, leaves=leaves)
            states.append(joined.files)
    elif made_elsewhere(paths.tree, baseline.origin):
        joined = Joined(paths.tree, baseline, past, today)
        joined.stay()
        states.append(joined.files)
    return states


def _differs_only_in_docs(paths: Paths, run: Run, state: Files, today: Files) -> bool:
    changed = differing(state, today)
    if not changed:
        return True
    # In a project with no source, such as a book, the documents are the work.
    if not all(map(is_documentation, changed)) or not any(map(is_source, today)):
        return False
    assert run.settings
    read = partial(read_now, paths.tree)
    protection = protection_of(paths.tree, run.settings, run.settings.checks, state, read)
    return not any(map(protection.covers, changed))
