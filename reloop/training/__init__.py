"""Grades many replies against their answers, with no Ray. `reloop.rewards` is built on it."""

from reloop.training.grader import Grade, Grader

__all__ = ["Grade", "Grader"]
