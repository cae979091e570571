"""The processes that a test's own Ray has started, found by their titles."""

from contextlib import suppress

import psutil

from tests.sweep.watching import still_running, wait_until


def titled(*words):
    found = []
    for process in still_running(psutil.Process().children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            if any(word in " ".join(process.cmdline()) for word in words):
                found.append(process)
    return found


def wait_until_no_model_runs():
    wait_until(lambda: not titled("ApiActor", "EngineActor", "EngineCore"), 60)
