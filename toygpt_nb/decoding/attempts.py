"""Lesson 11: pass@k, and the marking of attempts at a sum of three numbers."""

from itertools import permutations
from math import comb
from os.path import commonprefix

from .. import checks, data
from ..language import tr

SUMS_MODEL = data.FOLDER / "sums_model"
LENGTH = 12  # tokens in a whole working


def pass_at_k(n: int, correct: int, k: int) -> float:
    """The chance that k of the n attempts, picked at random, include a correct one."""
    checks.whole("n", n, 1, 100_000)
    checks.whole("correct", correct, 0, n)
    checks.whole(tr("k, with {:,} attempts,", n), k, 1, n)
    return 1 - comb(n - correct, k) / comb(n, k)


def first_slip(numbers: list[int], tokens: list[str]) -> int | None:
    """Where the attempt first differs from every right working, or None if it is one of them."""
    checks.that(len(numbers) == 3, "numbers", numbers, "three numbers")
    workings = [
        f"{a} + {b} = {a + b} , {x} + {y} = {x + y} .".split()
        for a, b, c in permutations(numbers)
        for x, y in permutations([a + b, c])
    ]
    agreed = max(len(commonprefix([working, tokens])) for working in workings)
    return None if agreed == LENGTH else agreed


def final_answer(tokens: list[str]) -> int | None:
    """The last number written."""
    return next((int(token) for token in reversed(tokens) if token.isdigit()), None)
