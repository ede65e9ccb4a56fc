"""Look for the likeliest whole sequence: beam search, and exhaustive search to judge it by."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from .. import checks
from ..models.protocol import Model
from ..probability import Array, best_indices, log_softmax
from .generation import text_of
from .prompts import Prompt, check_job, check_tree, prompt_ids
from .steps import ngram_ban

RUNNERS_UP = 8  # a step records this many pruned extensions, beyond twice the width


@dataclass(frozen=True)
class Hypothesis:
    """A continuation. Its score is logprob / length ** length_penalty."""

    ids: list[int]
    logprob: float
    score: float
    model: Model = field(repr=False, compare=False)
    parent: int = field(default=0, repr=False, compare=False)  # the beam that it extends

    @property
    def tokens(self) -> list[str]:
        return [self.model.token(token_id) for token_id in self.ids]

    @property
    def text(self) -> str:
        return text_of(self.model, self.ids)

    @property
    def ended(self) -> bool:
        return any(map(self.model.is_end, self.ids[-1:]))

    def with_penalty(self, length_penalty: float) -> "Hypothesis":
        return replace(self, score=score(self.logprob, len(self.ids), length_penalty))

    def __repr__(self) -> str:
        return f"Hypothesis({self.tokens}, logprob={self.logprob:.3f}, score={self.score:.3f})"


@dataclass(frozen=True)
class Step:
    """What became of one step's extensions, each list best first."""

    kept: list[Hypothesis]
    finished: list[Hypothesis]  # by the end token, or by the length limit
    pruned: list[Hypothesis]  # the best of those dropped


@dataclass(frozen=True)
class Search:
    hypotheses: list[Hypothesis]  # best first
    steps: list[Step] = field(repr=False)


class Beams:
    """The live beams, and the model's view of what can follow each."""

    def __init__(self, model: Model, prompt: list[int], length_penalty: float, ban: int) -> None:
        checks.number("length_penalty", length_penalty, -10, 10)
        checks.whole("no_repeat_ngram_size", ban, 0, off=0)
        self.model, self.prompt, self.length_penalty, self.ban = model, prompt, length_penalty, ban
        self.live = [Hypothesis([], 0.0, 0.0, model)]
        self.cursor = model.start([prompt])

    def totals(self) -> Array:
        """The log-probability of every one-token extension: (beams, vocabulary)."""
        logprobs = log_softmax(self.cursor.logits.astype(np.float64))
        if self.ban:  # not renormalised: a ban mustn't make the other tokens likelier
            logprobs = ngram_ban(logprobs, [self.prompt + b.ids for b in self.live], self.ban)
        return logprobs + np.array([beam.logprob for beam in self.live])[:, None]

    def best_extensions(self, count: int) -> list[Hypothesis]:
        """All beams' extensions compete in one ranking, so one beam may take every place."""
        totals = self.totals().ravel()
        result = []
        for index in best_indices(totals, count):
            parent, token = divmod(int(index), self.model.vocab_size)
            ids, logprob = [*self.live[parent].ids, token], float(totals[index])
            scored = score(logprob, len(ids), self.length_penalty)
            result.append(Hypothesis(ids, logprob, scored, self.model, parent))
        return result

    def advance(self, kept: list[Hypothesis]) -> None:
        self.cursor.advance([beam.parent for beam in kept], [beam.ids[-1] for beam in kept])
        self.live = kept


def beam_search(
    model: Model,
    prompt: Prompt,
    *,
    width: int = 2,
    max_new_tokens: int = 20,
    length_penalty: float = 0.0,
    no_repeat_ngram_size: int = 0,
    shrink: bool = True,
) -> Search:
    """Keep the best `width` sequences at each step.

    With shrink=True, the textbook's rule, a sequence that ends gives up its place for good.
    With shrink=False, the rule of transformers, the next best takes that place.
    """
    ids = prompt_ids(model, prompt)
    check_job(model, "width", width, len(ids), max_new_tokens)
    beams = Beams(model, ids, length_penalty, no_repeat_ngram_size)
    done: list[Hypothesis] = []
    steps = []
    for length in range(1, max_new_tokens + 1):
        ranked = beams.best_extensions(2 * width + RUNNERS_UP)
        if not ranked:  # the ban has blocked every beam
            done += beams.live
            break
        places = width - len(done) if shrink else width
        step = divide(ranked, places, refill=not shrink, last=length == max_new_tokens)
        steps.append(step)
        done = by_score(done + step.finished)[:width]
        if not step.kept or (len(done) == width and step.kept[0].score <= done[-1].score):
            break
        beams.advance(step.kept)
    return Search(by_score(done)[:width] or beams.live, steps)


def exhaustive_search(
    model: Model, prompt: Prompt, *, max_new_tokens: int = 4, length_penalty: float = 0.0
) -> Search:
    """Every sequence that has any probability, best first."""
    ids = prompt_ids(model, prompt)
    check_job(model, "the number of prompts", 1, len(ids), max_new_tokens)
    beams = Beams(model, ids, length_penalty, ban=0)
    done: list[Hypothesis] = []
    steps = []
    for length in range(1, max_new_tokens + 1):
        count = int(np.isfinite(beams.totals()).sum())
        check_tree(model, max_new_tokens, length, len(done), count)
        ranked = beams.best_extensions(count)
        step = divide(ranked, count, refill=False, last=length == max_new_tokens)
        steps.append(step)
        done += step.finished
        if not step.kept:
            break
        beams.advance(step.kept)
    return Search(by_score(done) or beams.live, steps)


def divide(ranked: list[Hypothesis], places: int, *, refill: bool, last: bool) -> Step:
    """Sort a step's extensions into those that go on, finish, or are dropped."""
    kept: list[Hypothesis] = []
    finished, pruned = [], []
    for rank, extension in enumerate(ranked):
        stops = last or extension.ended
        if stops and rank < places:
            finished.append(extension)
        elif not stops and (len(kept) if refill else rank) < places:
            kept.append(extension)
        else:
            pruned.append(extension)
    return Step(kept, finished, pruned)


def score(logprob: float, length: int, length_penalty: float) -> float:
    return logprob / max(length, 1) ** length_penalty


def by_score(hypotheses: Iterable[Hypothesis]) -> list[Hypothesis]:
    return sorted(hypotheses, key=lambda hypothesis: -hypothesis.score)
