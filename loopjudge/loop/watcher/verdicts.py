"""Following the decision log, since `decide`, `verify`, a hook or a person may give a verdict."""

import os
from contextlib import suppress

from pydantic import ValidationError

from loopjudge.errors import LoopjudgeError
from loopjudge.loop.model.decision import Decision, DecisionLogLine
from loopjudge.loop.model.records import Announced
from loopjudge.loop.paths import Paths
from loopjudge.loop.store.journal import read_records
from loopjudge.system import files


class NewVerdicts:
    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self._read_bytes = self._log_bytes()
        self._last_id: str | None = None

    def read(self, own: Decision | None = None) -> list[Decision]:
        """The verdicts since the last call, in order. `own` is one that the watcher just gave."""
        verdicts = []
        with suppress(OSError, LoopjudgeError):
            for line in self._new_lines():
                # A publication that `git clean` interrupted is logged again.
                if line.id == self._last_id:
                    continue
                self._last_id = line.id
                if own and _is_line_of(line, own):
                    verdicts.append(own)
                    own = None
                else:
                    verdicts += self._from_journal(line)
        # An ABORT that is repeated for a new report gets no new line.
        return [*verdicts, own] if own else verdicts

    def _log_bytes(self) -> int:
        with suppress(OSError):
            return os.stat(self._paths.decision_log).st_size
        return 0

    def _new_lines(self) -> list[DecisionLogLine]:
        size = self._log_bytes()
        if size < self._read_bytes:
            self._read_bytes = 0  # The loop folder was deleted, and this is a new log.
        if size == self._read_bytes:
            return []
        file = files.open_regular(self._paths.decision_log, limit_bytes=None)
        if file is None:
            return []
        with file:
            file.seek(self._read_bytes)
            *whole_lines, _ = file.read().split(b"\n")
        lines = []
        for text in whole_lines:
            self._read_bytes += len(text) + 1
            # The loop may write lines of its own there.
            with suppress(ValidationError):
                lines.append(DecisionLogLine.model_validate_json(text))
        return lines

    def _from_journal(self, line: DecisionLogLine) -> list[Decision]:
        records = read_records(self._paths.journal(line.run))
        announced = (record for record in records if isinstance(record, Announced))
        return [record.decision for record in announced if record.id == line.id]


def _is_line_of(line: DecisionLogLine, decision: Decision) -> bool:
    fields = ("run", "round", "cause", "timestamp")
    return all(getattr(line, name) == getattr(decision, name) for name in fields)
