"""Starts and bounds the runs of candidate programs."""

from reloop.sandbox.choice import identity, select, versions
from reloop.sandbox.running import LocalSandbox, clean_up, execute, prepare

__all__ = ["LocalSandbox", "clean_up", "execute", "identity", "prepare", "select", "versions"]
