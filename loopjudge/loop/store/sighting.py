"""The files that the watcher last saw between two tasks. A run without `start` begins at them."""

from contextlib import suppress
from pathlib import Path

from loopjudge.change.baseline import Baseline
from loopjudge.errors import InputError
from loopjudge.frozen import Frozen, validate
from loopjudge.loop.paths import Paths
from loopjudge.system import documents, files


class Sighting(Frozen):
    baseline: Baseline
    task: str | None
    """The checkpoint's task, if the watcher saw it begin or ship."""


def _path(paths: Paths) -> Path:
    return paths.work / "sighting.json"


def read_sighting(paths: Paths) -> Sighting | None:
    """None if there is none, or it is damaged: the run can still begin at a commit."""
    with suppress(InputError):
        if data := documents.read_object(_path(paths)):
            return validate(Sighting, data, str(_path(paths)))
    return None


def write_sighting(paths: Paths, sighting: Sighting | None) -> None:
    if sighting is None:
        files.remove(_path(paths))
    else:
        files.write_atomic(_path(paths), sighting.model_dump_json(), flush=False)
