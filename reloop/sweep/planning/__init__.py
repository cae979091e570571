"""What a sweep has to do: its grid, and what of it a folder already holds. Nothing here uses Ray."""
