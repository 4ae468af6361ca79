"""The least that a watcher can do: three flushed writes for each report, and no judging."""

import os
import sys
from pathlib import Path

from watchdog.events import FileMovedEvent, FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer

FOLDER = Path(sys.argv[1])


def write(name: str, mode: str) -> None:
    with open(FOLDER / name, mode) as file:
        file.write("FIX\n")
        file.flush()
        os.fsync(file.fileno())


class Handler(FileSystemEventHandler):
    def dispatch(self, event: FileSystemEvent) -> None:
        if str(event.dest_path).endswith("validation.json"):
            write("reports/decision.json", "w")
            write("history/decision-log.jsonl", "a")
            write("state/draft", "w")
            os.replace(FOLDER / "state/draft", FOLDER / "state/phase.txt")


observer = Observer()
observer.schedule(Handler(), str(FOLDER / "reports"), event_filter=[FileMovedEvent])
observer.start()
(FOLDER / "ready").touch()
observer.join()
