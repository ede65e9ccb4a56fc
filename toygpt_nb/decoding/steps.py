"""The steps of a sampler. Each takes logits (rows, vocabulary) and returns new ones.

To cut a token, a step sets its logit to -inf. The next softmax then gives it probability 0
and renormalises the survivors.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from .. import checks
from ..probability import Array, exp_normalise
from .settings import Custom, weights_from

Histories = Sequence[Sequence[int]]  # each row's ids so far, the prompt's included
SLACK = 1e-7  # 0.5 + 0.3 must count as reaching 0.8, even from float32 logits


class NoTokenLeft(ValueError):
    """Every token has been banned."""


def some_left(logits: Array, step: str) -> Array:
    if np.isneginf(logits.max(-1)).any():
        raise NoTokenLeft(f"The {step} leaves no token to draw after this history.")
    return logits


def logit_bias(logits: Array, bias: Mapping[int, float]) -> Array:
    """Add a fixed amount to chosen tokens."""
    checks.whole("A token id in logit_bias", max(bias), 0, logits.shape[-1] - 1)
    logits = logits.copy()
    logits[:, list(bias)] += list(bias.values())
    return some_left(logits, "logit bias")


def repetition_penalty(logits: Array, histories: Histories, penalty: float) -> Array:
    """Push down every token seen so far, once however often it was seen."""
    logits = logits.copy()
    for row, history in zip(logits, histories, strict=True):
        seen = np.array(history, dtype=int)
        row[seen] = np.where(row[seen] > 0, row[seen] / penalty, row[seen] * penalty)
    return logits


def count_penalties(
    logits: Array, histories: Histories, prompt_lengths: Sequence[int], each: float, once: float
) -> Array:
    """A generated token loses `each` for every time that it was generated, and `once` besides."""
    logits = logits.copy()
    for row, history, start in zip(logits, histories, prompt_lengths, strict=True):
        counts = np.bincount(np.array(history[start:], dtype=int), minlength=len(row))
        row -= each * counts + once * (counts > 0)
    return logits


def ngram_ban(logits: Array, histories: Histories, n: int) -> Array:
    """Cut every token that would complete a run of n tokens for the second time."""
    logits = logits.copy()
    for row, history in zip(logits, histories, strict=True):
        starts = range(len(history) - n + 1)
        tail = history[len(history) - n + 1 :]
        row[[history[i + n - 1] for i in starts if history[i : i + n - 1] == tail]] = -np.inf
    return logits


def top_k(logits: Array, k: int) -> Array:
    """Keep the k likeliest tokens."""
    return keep_best(logits, np.full((len(logits), 1), min(k, logits.shape[-1])))


def top_p(logits: Array, p: float) -> Array:
    """Keep the fewest likeliest tokens whose probabilities reach p."""
    probs, result = exp_normalise(logits), np.full(logits.shape, -np.inf)
    contenders = np.flatnonzero(probs.max(0) >= negligible(probs, p))
    count = reaching(p, np.sort(probs.take(contenders, -1))[:, ::-1])
    result[:, contenders] = keep_best(logits.take(contenders, -1), count)
    return result


def min_p(logits: Array, p: float) -> Array:
    """Keep the tokens that are at least p times as likely as the best."""
    relative = np.exp(logits - logits.max(-1, keepdims=True))
    return np.where(relative >= p * (1 - SLACK), logits, -np.inf)


def typical(logits: Array, p: float) -> Array:
    """Keep the tokens whose surprise is nearest the entropy, until they reach p. Ties all stay."""
    probs = exp_normalise(logits)
    # Surprise is a constant minus the logit, so compare each logit with the expected logit.
    distance = abs(logits - np.vecdot(probs, np.where(probs > 0, logits, 0))[:, None])
    furthest = np.where(probs >= negligible(probs, p), distance, 0).max(-1, keepdims=True)
    contenders = np.flatnonzero((distance <= furthest).any(0))
    rows, order = np.arange(len(logits))[:, None], contenders[distance[:, contenders].argsort(-1)]
    last = order[rows, reaching(p, probs[rows, order]) - 1]
    return np.where(distance <= distance[rows, last], logits, -np.inf)


def custom(logits: Array, histories: Histories, function: Custom) -> Array:
    """The reader's own step. The logs of its weights serve as logits."""
    rows = zip(exp_normalise(logits), histories, strict=True)
    weights = [weights_from(function, probs, history) for probs, history in rows]
    with np.errstate(divide="ignore"):  # log(0) is -inf, as it should be
        return np.log(weights)


def negligible(probs: Array, p: float) -> float:
    """Tokens below this bar hold well under 1 - p between them, so they needn't be sorted."""
    return 0.5 * (1 - p) / probs.shape[-1]


def reaching(p: float, ranked: Array) -> Array:
    """How many of each row's first tokens it takes: those short of p, and the one that crosses."""
    return (ranked[:, :-1].cumsum(-1) < p - SLACK).sum(-1, keepdims=True) + 1


def keep_best(logits: Array, count: Array) -> Array:
    """Keep exactly `count` (rows, 1) tokens in each row. A tie goes to the lower id."""
    worst_kept = np.sort(logits)[np.arange(len(logits))[:, None], -count]
    if np.count_nonzero(keep := logits >= worst_kept) > count.sum():  # seldom: a tie at the edge
        better, tied = logits > worst_kept, logits == worst_kept
        keep = better | (tied & (tied.cumsum(-1) <= count - better.sum(-1, keepdims=True)))
    return np.where(keep, logits, -np.inf)
