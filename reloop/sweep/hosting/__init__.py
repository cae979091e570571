"""A sweep's models, in Ray actors behind one cache. Ray must be running."""

from reloop.sweep.hosting.hosts import Hosts

__all__ = ["Hosts"]
