"""The steps of a sampler. Each takes logits (rows, vocabulary) and returns new ones.

To cut a token, a step sets its logit to -inf. The next softmax then gives it probability 0
and renormalises the survivors.
"""

from collections.abc import Sequence

import numpy as np

from ..probability import Array, exp_normalise

Histories = Sequence[Sequence[int]]  # each row's ids so far, the prompt's included
SLACK = 1e-9  # 0.5 + 0.3 must count as reaching 0.8, however the sum was rounded


def repetition_penalty(logits: Array, histories: Histories, penalty: float) -> Array:
    """Push down every token seen so far, once however often it was seen."""
    logits = logits.copy()
    for row, history in zip(logits, histories, strict=True):
        seen = list(set(history))
        row[seen] = np.where(row[seen] > 0, row[seen] / penalty, row[seen] * penalty)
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
    count = np.full((len(logits), 1), min(k, logits.shape[-1]))
    return keep_best(logits, np.sort(logits), count)


def top_p(logits: Array, p: float, slack: float = SLACK) -> Array:
    """Keep the fewest likeliest tokens whose probabilities reach p."""
    probs = exp_normalise(logits)
    # Tokens below this bar hold well under 1 - p between them, so they needn't be sorted.
    contenders = np.flatnonzero(probs.max(0) >= 0.5 * (1 - p) / probs.shape[-1])
    likeliest_first = np.sort(probs.take(contenders, -1))[:, ::-1]
    short_of_p = likeliest_first[:, :-1].cumsum(-1) < p - slack
    count = short_of_p.sum(-1, keepdims=True) + 1  # + the token that crosses p
    return keep_best(logits, np.sort(logits.take(contenders, -1)), count)


def min_p(logits: Array, p: float, slack: float = SLACK) -> Array:
    """Keep the tokens that are at least p times as likely as the best."""
    relative = np.exp(logits - logits.max(-1, keepdims=True))
    return np.where(relative >= p * (1 - slack), logits, -np.inf)


def typical(logits: Array, p: float, slack: float = SLACK) -> Array:
    """Keep the tokens whose surprise is nearest the entropy, until they reach p. Ties all stay."""
    probs = exp_normalise(logits)
    # Surprise is a constant minus the logit, so compare each logit with the expected logit.
    expected = (probs * np.where(probs > 0, logits, 0)).sum(-1, keepdims=True)
    distance = abs(logits - expected)
    rows, order = np.arange(len(logits))[:, None], distance.argsort(-1)
    last = (probs[rows, order].cumsum(-1)[:, :-1] < p - slack).sum(-1, keepdims=True)
    return np.where(distance <= distance[rows, order[rows, last]], logits, -np.inf)


def keep_best(logits: Array, ascending: Array, count: Array) -> Array:
    """Keep exactly `count` (rows, 1) tokens in each row. A tie goes to the lower id."""
    worst_kept = ascending[np.arange(len(logits))[:, None], -count]
    keep = logits >= worst_kept
    if np.count_nonzero(keep) > count.sum():
        tied = logits == worst_kept
        room = count - (logits > worst_kept).sum(-1, keepdims=True)
        keep &= ~tied | (tied.cumsum(-1) <= room)
    return np.where(keep, logits, -np.inf)
