"""Finds the program, or the JSON, in a model's reply."""

from reloop.method.replies.documents import find_list, find_object
from reloop.method.replies.program import NoProgram, find_program

__all__ = ["NoProgram", "find_list", "find_object", "find_program"]
