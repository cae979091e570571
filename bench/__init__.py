"""The measurements behind docs/speed.md and docs/explain.md."""
