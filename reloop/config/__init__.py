"""Settings from the command line and from YAML files."""

from reloop.config.load import load_single, load_sweep

__all__ = ["load_single", "load_sweep"]
