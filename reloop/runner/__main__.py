"""The entry point of a sandbox."""

import site

if __name__ == "__main__":
    # Started with -S, Python lacks help(), which gurobipy's import needs, and exit(), which programs call.
    site.sethelper()
    site.setquit()

    from reloop.runner.serve import serve

    serve()
