import sys

import pytest

from loopjudge.system.events import Events


@pytest.mark.skipif(sys.platform != "linux", reason="only inotify pairs the halves of a rename")
def test_watchdog_still_takes_its_wait_for_renames_from_the_attribute_that_we_set():
    """If this fails after an upgrade of watchdog, a renamed report may wait half a second."""
    from watchdog.observers.inotify_move_event_grouper import InotifyMoveEventGrouper

    Events().close()
    assert InotifyMoveEventGrouper()._queue.delay == InotifyMoveEventGrouper.delay < 0.01
