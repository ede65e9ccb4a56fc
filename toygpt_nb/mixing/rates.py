"""The share of training that each source gets."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..language import value_error
from ..probability import Array, softmax

Sizes = ArrayLike | Mapping[str, float]
MAX_SOURCES = 100_000


def mixing_rates(
    sizes: Sizes,
    temperature: float = 1.0,
    cap: float | None = None,
    *,
    exponent: float | None = None,
) -> Array:
    """Shares in proportion to min(size, cap) ** (1 / temperature). An empty source gets none.

    T5 speaks of the temperature, M-BERT and XLM of the exponent, which is 1 / temperature.
    """
    counts = as_sizes(sizes)
    checks.number("temperature", temperature, 0, exclude_low=True)
    if cap is not None:
        checks.number("cap", cap, 0, exclude_low=True)
        counts = np.minimum(counts, cap)
    if exponent is not None:
        checks.number("exponent", exponent, 0, 1000)
        if temperature != 1:
            raise value_error("Give temperature or exponent, not both: exponent = 1 / temperature.")
    logits = np.full(len(counts), -np.inf)
    logits[counts > 0] = np.log(counts[counts > 0]) * (1 if exponent is None else exponent)
    return softmax(logits, temperature)


def unimax_rates(sizes: Sizes, budget: float = 581.632, max_epochs: float = 1) -> Array:
    """Shares as equal as they can be while no source is read more than `max_epochs` times.

    `budget` is how much will be read in all, in the unit of the sizes. The default is the
    UniMax paper's smaller budget, in billions of characters.
    """
    counts = as_sizes(sizes)
    checks.number("budget", budget, 0, exclude_low=True)
    checks.number("max_epochs", max_epochs, 0, exclude_low=True)
    if budget > (most := counts.sum() * max_epochs) * (1 + 1e-9):
        raise value_error(
            "budget is {:g}, but must be at most {:g}: that is all there is to read "
            "with max_epochs={:g}.",
            budget,
            most,
            max_epochs,
        )
    amounts, left = np.zeros(len(counts)), budget
    for served, source in enumerate(np.argsort(counts)):  # smallest first
        fair_share = left / (len(counts) - served)
        amounts[source] = min(fair_share, counts[source] * max_epochs)
        left -= amounts[source]
    return amounts / amounts.sum()


def as_sizes(sizes: Sizes) -> Array:
    values = list(sizes.values()) if isinstance(sizes, Mapping) else sizes
    try:
        counts = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise checks.refusal("sizes", sizes, "numbers. For a file, use read_sizes") from None
    checks.whole("The number of sizes", counts.size, 1, MAX_SOURCES)
    if counts.ndim != 1 or not (np.isfinite(counts) & (counts >= 0)).all() or not counts.any():
        raise value_error(
            "sizes is {}, but must be a row of finite numbers, none negative and not all 0.", counts
        )
    return counts
