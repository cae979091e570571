"""All that uses Ray: its start, sandbox tasks, the actors that hold models, and submitted jobs."""
