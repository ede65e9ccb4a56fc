"""Argument checks. Each error names the argument, the value and the allowed range."""

import math
from numbers import Integral, Real


def number(
    name: str, value: float, low: float, high: float = math.inf, *, exclude_low: bool = False
) -> None:
    finite = isinstance(value, Real) and math.isfinite(value)
    if not finite or not low <= value <= high or (exclude_low and value == low):
        allowed = f"above {low:g}" if exclude_low else f"at least {low:g}"
        allowed += f" and at most {high:g}" if high < math.inf else ""
        raise ValueError(f"{name} is {value!r}, but must be a finite number, {allowed}.")


def whole(name: str, value: int, low: int, high: float = math.inf) -> None:
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        allowed = f"from {low:,} to {high:,}" if high < math.inf else f"of at least {low:,}"
        raise ValueError(f"{name} is {value!r}, but must be a whole number {allowed}.")
