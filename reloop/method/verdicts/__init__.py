"""Judging a program by independent evidence: a second program, and a checker of its plan."""
