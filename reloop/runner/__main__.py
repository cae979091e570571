"""The entry point of a sandbox."""

import site
import sys

if __name__ == "__main__":
    # Started with -S, Python lacks help(), which gurobipy's import needs, and exit(), which programs call.
    site.sethelper()
    site.setquit()

    from reloop.runner.serve import serve

    if "--warm" in sys.argv:
        from reloop.runner.isolation.warm import fork_jobs
        from reloop.runner.preload import preload

        fork_jobs(preload, serve, network="--network" in sys.argv)
    else:
        serve()
