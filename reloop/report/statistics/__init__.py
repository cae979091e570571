"""Intervals and tests. They know nothing of rows or tables."""
