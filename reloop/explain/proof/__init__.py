"""Causes that the solver proves: each is a small change after which the program reaches its label."""
