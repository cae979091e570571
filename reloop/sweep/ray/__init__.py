"""All that uses Ray: its start, sandbox tasks, the actors that hold models, and submitted jobs."""

import os

# How long a node may take to start on a busy machine. Ray reads this when it is imported, and not again.
os.environ.setdefault("RAY_raylet_start_wait_time_s", "300")
