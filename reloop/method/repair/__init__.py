"""Asks for repairs, and decides which to keep."""
