"""The limits of speed, with no isolation: `exec` in one warm process, or in plain forks of it.

As a script, it reads a line of JSON for each batch, and writes a line when that is done.
"""

import contextlib
import gc
import json
import os
import sys

import gurobipy


def run(code: str, data: object) -> None:
    with contextlib.suppress(SystemExit):
        exec(code, {"__name__": "__main__", "data": data})


def run_in_fork(code: str, data: object) -> None:
    if os.fork() == 0:
        try:
            run(code, data)
        finally:
            os._exit(0)
    os.wait()


if __name__ == "__main__":
    done = os.dup(1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    gurobipy.setParam("OutputFlag", 0)
    gurobipy.setParam("Threads", 1)
    gc.freeze()
    for line in sys.stdin:
        for code, data in json.loads(line):
            (run_in_fork if sys.argv[1] == "fork" else run)(code, data)
        os.write(done, b"\n")
