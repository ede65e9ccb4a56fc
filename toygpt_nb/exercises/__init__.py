"""Exercises that name the mistake, and homework with a variant for each student."""

from .checker import check
from .homework import Homework

__all__ = ["Homework", "check"]
