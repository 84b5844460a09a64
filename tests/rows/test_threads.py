"""Work that nobody waits for any more ends at its next step."""

import threading
from concurrent.futures import CancelledError

import pytest

from logitkit.rows.threads import in_threads, while_wanted


def test_a_task_stops_once_its_caller_has_gone():
    started, gone, ended = (threading.Event() for _ in range(3))
    steps = []

    def work(task):
        try:
            for step in while_wanted(range(5)):
                steps.append(step)
                started.set()
                gone.wait(30)
        except CancelledError:
            ended.set()

    def tasks():
        yield 0
        started.wait(30)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(in_threads(work, tasks()))
    gone.set()
    assert ended.wait(30)
    assert steps == [0]
