"""Each exercise's common wrong answers, as code, so the checker can know them by what they do."""

from collections.abc import Callable
from statistics import mode, multimode
from typing import Any

import numpy as np

from ..probability import Array
from . import solutions as right

Mistake = tuple[str, Callable[..., Any]]  # what to tell the student, and code that errs so

NOT_RENORMALISED = "You forgot to renormalise: the survivors must sum to 1."
SORTED = "You returned the probabilities in sorted order. Each must stay in its own token's place."
ONLY_SURVIVORS = (
    "You returned the survivors alone. Keep a 0 in the place of each token that is cut."
)
OVERFLOW = "exp overflows on large logits. Subtract the largest first: the result is the same."
UNNORMALISED = "You forgot to normalise: divide by the sum."
SOFTMAX_OF_PROBS = "You took the softmax of probabilities. It is for logits alone."
EACH = "You compared u with each probability. Compare it with their running total."
UPWARDS = "You started from the least likely token: argsort puts the smallest first."
SHORT = "At p = 1, rounding can leave the total just short of p. Then every token stays."


def normalised(weights: Array) -> Array:
    return weights / weights.sum()


def keep(probs: Array, tokens: Any) -> Array:
    return normalised(probs * np.isin(np.arange(len(probs)), tokens))


def before_crossing(probs: Array, p: float) -> Array:
    order = np.argsort(-probs)
    return order[probs[order].cumsum() <= p]


def until(probs: Array, order: Array, p: float, side: Any = "left") -> Array:
    return keep(probs, order[: np.searchsorted(probs[order].cumsum(), p, side) + 1])


def of_any_cut(cut: Callable[..., list[float]]) -> list[Mistake]:
    return [
        (NOT_RENORMALISED, lambda probs, x: probs * (np.array(cut(probs, x)) > 0)),
        (SORTED, lambda probs, x: sorted(cut(probs, x), reverse=True)),
        (ONLY_SURVIVORS, lambda probs, x: [q for q in cut(probs, x) if q]),
        (ONLY_SURVIVORS, lambda probs, x: sorted(filter(None, cut(probs, x)), reverse=True)),
        (SOFTMAX_OF_PROBS, lambda probs, x: right.softmax(probs * (np.array(cut(probs, x)) > 0))),
        (SOFTMAX_OF_PROBS, lambda probs, x: keep(np.exp(probs), np.flatnonzero(cut(probs, x)))),
    ]


def children_of_each(totals: Array, logprobs: Array, count: int) -> list[tuple[int, int]]:
    ranked = right.beam_step(list(totals), list(logprobs), logprobs.size)
    return [(b, t) for b, t in ranked if t in np.argsort(-logprobs[b])[:count]]


def runs(tokens: list[str], n: int, stop: int = 1, step: int = 1) -> list[tuple[str, ...]]:
    return [tuple(tokens[i : i + n]) for i in range(0, len(tokens) - n + stop, step)]


def repeated(found: list[tuple[str, ...]]) -> float:
    return 1 - len(set(found)) / len(found) if found else 0


CROSSING = "You dropped the token that crosses p. It stays: the nucleus must reach p."

MISTAKES: dict[str, list[Mistake]] = {
    "softmax": [
        (
            "Shift by the largest logit. Any other can leave one too large for exp.",
            lambda u: normalised(np.exp(u - u.min())),
        ),
        (OVERFLOW, lambda u: normalised(np.exp(u))),
        (UNNORMALISED, lambda u: np.exp(u - u.max())),
        (UNNORMALISED, np.exp),
        (SOFTMAX_OF_PROBS, lambda u: right.softmax(right.softmax(u))),
        (
            "You forgot exp. Logits can be negative, so their shares aren't probabilities.",
            normalised,
        ),
        (
            "You shifted the logits in the numerator but not in the sum.",
            lambda u: np.exp(u - u.max()) / np.exp(u).sum(),
        ),
    ],
    "draw": [
        (
            "You always take the likeliest token. That is greedy decoding: use u.",
            lambda p, u: p.argmax(),
        ),
        (EACH, lambda p, u: next(iter(np.flatnonzero(u < p)), len(p) - 1)),
        (EACH, lambda p, u: next(iter(np.flatnonzero(u < p)), None)),
        (EACH, lambda p, u: next(iter(np.flatnonzero(u < p)), -1)),
        (EACH, lambda p, u: np.argmax(u < p)),
        (
            "A u on a boundary belongs to the next token, or one with probability 0 could win.",
            lambda p, u: np.searchsorted(p.cumsum(), u),
        ),
        ("You are one too high: ids start at 0.", lambda p, u: right.draw(p, u) + 1),
    ],
    "beam_step": [
        ("The right pairs, but put the best first.", lambda *case: right.beam_step(*case)[::-1]),
        (
            "You kept k children of each beam. All extensions compete for k places in all.",
            children_of_each,
        ),
        (
            "You kept the best child of each beam. One beam may take several places.",
            lambda t, lp, k: children_of_each(t, lp, 1)[:k],
        ),
        (
            "You ranked by the last token alone. Add the beam's total so far.",
            lambda t, lp, k: right.beam_step(0 * t, lp, k),
        ),
        (
            "You multiplied log-probabilities. Probabilities multiply; their logs add.",
            lambda t, lp, k: right.beam_step(0 * t, t[:, None] * lp, k),
        ),
        (
            "You kept the worst. Log-probabilities are negative: nearer 0 is better.",
            lambda t, lp, k: right.beam_step(-t, -lp, k),
        ),
    ],
    "beam_score": [
        (
            "The length is len(probs): the end token is already among them.",
            lambda p, a: np.log(p).sum() / (len(p) + 1) ** a,
        ),
        (
            "Raise the length to the power alpha; don't multiply them.",
            lambda p, a: np.log(p).sum() / (len(p) * a),
        ),
        ("You multiplied by length ** alpha. Divide by it.", lambda p, a: right.beam_score(p, -a)),
        ("You ignored alpha.", lambda p, a: right.beam_score(p, 1)),
        ("You left out the length. Divide by length ** alpha.", lambda p, a: np.log(p).sum()),
        (
            "You forgot the log: it is the log-probability that gets divided.",
            lambda p, a: p.prod() / len(p) ** a,
        ),
        (
            "You used log2. Scores use the natural log.",
            lambda p, a: right.beam_score(p, a) / np.log(2),
        ),
    ],
    "top_k": [
        *of_any_cut(right.top_k),
        (UPWARDS, lambda p, k: keep(p, np.argsort(p, kind="stable")[:k])),
        ("You kept one token too many.", lambda p, k: right.top_k(p, k + 1)),
        (
            "You kept every token that ties with the k-th. Keep exactly k: the lower id wins.",
            lambda p, k: normalised(p * (p >= np.sort(p)[::-1][:k][-1])),
        ),
        (
            "Only ties are wrong: the lower id should win. Try a stable sort of -probs.",
            lambda p, k: keep(p, np.argsort(p, kind="stable")[::-1][:k]),
        ),
    ],
    "top_p": [
        (
            "At p = 0 your nucleus is empty. The best token always stays.",
            lambda q, p: right.top_p(q, p) if p else q * np.nan,
        ),
        *of_any_cut(right.top_p),
        (SHORT, lambda q, p: right.top_p(q, p if np.sort(q)[::-1].cumsum()[-1] >= p else 0)),
        (SHORT, lambda q, p: right.top_p(q, p) if np.sort(q)[::-1].cumsum()[-1] >= p else None),
        (UPWARDS, lambda q, p: until(q, np.argsort(q), p)),
        (CROSSING, lambda q, p: keep(q, before_crossing(q, p))),
        (
            CROSSING + " Keeping the best token isn't enough.",
            lambda q, p: keep(q, [q.argmax(), *before_crossing(q, p)]),
        ),
        (
            "You added up the probabilities without sorting them, likeliest first.",
            lambda q, p: until(q, np.arange(len(q)), p),
        ),
        (
            "You go on when the total equals p exactly. Reaching p is enough.",
            lambda q, p: until(q, np.argsort(-q, kind="stable"), p, "right"),
        ),
        (
            "You compared each probability with p. It is their running total that counts.",
            lambda q, p: normalised(q * (q >= p)),
        ),
    ],
    "min_p": [
        (
            "A token exactly on the bar stays: use >=, not >.",
            lambda q, p: normalised(q * (q > p * q.max())),
        ),
        *of_any_cut(right.min_p),
        (
            "You used p itself as the bar. The bar is p times the largest probability.",
            lambda q, p: normalised(q * (q >= p)),
        ),
    ],
    "with_temperature": [
        (
            "T has no effect. Divide the logits by it, before the softmax.",
            lambda u, t: right.softmax(u),
        ),
        (
            "You divided probabilities, not logits, so they no longer sum to 1.",
            lambda u, t: np.array(right.softmax(u)) / t,
        ),
        (
            "You multiplied by T. Divide, so that a higher T flattens.",
            lambda u, t: right.softmax(u * t),
        ),
        ("You applied the temperature twice.", lambda u, t: right.softmax(u / t / t)),
        (SOFTMAX_OF_PROBS, lambda u, t: right.with_temperature(right.softmax(u), t)),
        (SOFTMAX_OF_PROBS, lambda u, t: right.softmax(right.softmax(u / t))),
        (UNNORMALISED, lambda u, t: np.exp(u / t)),
        (OVERFLOW, lambda u, t: normalised(np.exp(u / t))),
    ],
    "entropy": [
        ("That is in nats. For bits, use log2.", lambda p: right.entropy(p) * np.log(2)),
        ("You lost the minus sign: surprise is -log2(p).", lambda p: -right.entropy(p)),
        (
            "log2(0) breaks the sum. A token that never happens adds nothing: skip it.",
            lambda p: -(p * np.log2(p)).sum(),
        ),
        ("You didn't weight each surprise by its probability.", lambda p: -np.log2(p[p > 0]).sum()),
    ],
    "temperature_for": [
        (
            "You matched the entropy in nats. The target is in bits.",
            lambda u, bits: right.temperature_for(u, bits / np.log(2)),
        ),
        (
            "You found 1/T. Logits are divided by the temperature.",
            lambda u, bits: 1 / right.temperature_for(u, bits),
        ),
        (
            "Your search stops at T = 1, but temperature doesn't.",
            lambda u, bits: min(right.temperature_for(u, bits), 1),
        ),
        (
            "Your search runs the wrong way. Too little entropy means that T is too low.",
            lambda u, bits: 100 if right.temperature_for(u, bits) < 50 else 0.01,
        ),
    ],
    "smoothed_rates": [
        (
            "You used 1/s. That is T's place; s is the exponent itself.",
            lambda e, s: normalised(e ** (1 / s)),
        ),
        (
            "You forgot to renormalise after raising the shares to the power.",
            lambda e, s: normalised(e) ** s,
        ),
        ("s has no effect. Raise each size to the power s.", lambda e, s: normalised(e)),
    ],
    "t5_rates": [
        ("The cap has no effect.", lambda e, k, t: normalised(e ** (1 / t))),
        ("T has no effect. The exponent is 1/T.", lambda e, k, t: right.t5_rates(e, k, 1)),
        (
            "You raised to the power T. The exponent is 1/T.",
            lambda e, k, t: right.t5_rates(e, k, 1 / t),
        ),
        (
            "You capped after the temperature. The cap applies to the raw sizes.",
            lambda e, k, t: normalised(np.minimum(e ** (1 / t), k)),
        ),
        (
            "You used max. A cap is the smaller of the size and K.",
            lambda e, k, t: normalised(np.maximum(e, k) ** (1 / t)),
        ),
        (
            "You forgot to renormalise after the temperature.",
            lambda e, k, t: normalised(np.minimum(e, k)) ** (1 / t),
        ),
    ],
    "repeat_rate": [
        (
            "That is the distinct share. The repeat rate is 1 minus it.",
            lambda w, n: 1 - repeated(runs(w, n)) if len(w) >= n else 0,
        ),
        (
            "You missed the last n-gram: there are len(tokens) - n + 1.",
            lambda w, n: repeated(runs(w, n, stop=0)),
        ),
        (
            "Your n-grams don't overlap. Start one at every token.",
            lambda w, n: repeated(runs(w, n, step=n)),
        ),
        (
            "A text shorter than n has no n-grams: return 0.",
            lambda w, n: 1 - len(set(runs(w, n))) / len(runs(w, n)),
        ),
    ],
    "perplexity": [
        (
            "You mixed bases. exp undoes the natural log, not log2.",
            lambda p: np.exp(-np.log2(p).mean()),
        ),
        ("You lost the minus sign: surprise is -log(p).", lambda p: 1 / right.perplexity(p)),
        ("That is the mean surprise. Perplexity is exp of it.", lambda p: -np.log(p).mean()),
        (
            "You forgot to divide by the length, so longer texts look worse.",
            lambda p: np.exp(-np.log(p).sum()),
        ),
        ("You averaged the probabilities. Average their logs.", lambda p: 1 / p.mean()),
        (
            "The product of many probabilities rounds to 0. Add their logs instead.",
            lambda p: p.prod() ** (-1 / len(p)),
        ),
    ],
    "causal_mask": [
        ("You hid the diagonal. A token may read itself.", lambda n: np.tri(n, k=-1)),
        ("Your mask is transposed: tokens see the future and not the past.", lambda n: np.tri(n).T),
        ("You marked what is hidden. True should mean 'may look'.", lambda n: 1 - np.tri(n)),
    ],
    "attend": [
        (
            "You divided by the number of tokens. The weights already sum to 1: just add.",
            lambda q, k, v: np.array(right.attend(q, k, v)) / len(k),
        ),
        (
            "d is the number of entries in the query, not the number of keys.",
            lambda q, k, v: right.softmax(k @ q / len(k) ** 0.5) @ v,
        ),
        (
            "You forgot to divide the scores by the square root of d.",
            lambda q, k, v: right.softmax(k @ q) @ v,
        ),
        (
            "You divided by d. Use its square root.",
            lambda q, k, v: right.softmax(k @ q / len(q)) @ v,
        ),
        (
            "You forgot the softmax that turns scores into weights.",
            lambda q, k, v: k @ q / len(q) ** 0.5 @ v,
        ),
        (
            "Those are the weights. Use them to average the values.",
            lambda q, k, v: right.softmax(k @ q / len(q) ** 0.5),
        ),
    ],
    "overlap": [
        ("That is how much they differ. Take it from 1.", lambda p, q: 1 - right.overlap(p, q)),
        ("You multiplied each pair. Take the smaller of the two.", lambda p, q: p @ q),
        ("You forgot to add up the smaller values.", np.minimum),
        ("Don't sort: compare token with token.", lambda p, q: right.overlap(*np.sort([p, q]))),
    ],
    "unlisted": [
        ("That is what the listed tokens hold. Take it from 1.", lambda x: np.exp(x).sum()),
        ("The logs are natural: use exp, not a power of 2.", lambda x: 1 - sum(2**x)),
        ("You leave nothing over. Use exp alone: no softmax, and no power of 2.", lambda x: 0),
        ("These are logs. Take exp first.", lambda x: 1 - x.sum()),
        ("Adding logs multiplies. Take exp first, and then add.", lambda x: 1 - np.exp(x.sum())),
        ("Rounding took the total past 1. Return 0 then.", lambda x: 1 - np.exp(x).sum()),
    ],
    "pass_at_k": [
        ("That can pick one attempt twice, and is biased.", lambda n, c, k: 1 - (1 - c / n) ** k),
        ("That is the chance that all k are wrong.", lambda *case: 1 - right.pass_at_k(*case)),
        ("That is pass@1, whatever k is.", lambda n, c, k: c / n),
        ("You swapped right and wrong attempts.", lambda n, c, k: right.pass_at_k(n, n - c, k)),
    ],
    "vote_score": [
        ("Your tie goes to the first answer. Share the point.", lambda a, t: mode(a) == t),
        ("Your tie earns a whole point. Share it.", lambda a, t: t in multimode(a)),
        ("Your tie earns nothing. Share the point.", lambda a, t: multimode(a) == [t]),
        ("The truth earns 0 unless it is among the winners.", lambda a, t: 1 / len(multimode(a))),
        ("The commonest answer needn't have half.", lambda a, t: a.count(t) > len(a) / 2),
        ("That is pass@k. A vote doesn't know which answer is right.", lambda a, t: t in a),
        ("That is pass@1. Only the commonest answer counts.", lambda a, t: a.count(t) / len(a)),
    ],
}
