"""Lesson 09's problems. A student's id, and nothing else, decides which variant they get."""

import random
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..decoding.frontier import Scores
from ..decoding.sampler import Sampler
from ..decoding.snippets import active_settings, arguments
from ..probability import Array

DRAWS = 5000
CONTEXTS = {  # the model's probabilities for ten tokens
    "peaked": [0.52, 0.21, 0.1, 0.055, 0.04, 0.028, 0.019, 0.013, 0.009, 0.006],
    "sloping": [0.26, 0.2, 0.15, 0.115, 0.085, 0.065, 0.048, 0.035, 0.025, 0.017],
    "flat": [0.135, 0.125, 0.117, 0.109, 0.102, 0.095, 0.088, 0.082, 0.076, 0.071],
}
TEMPERATURES = (0.7, 1.0, 1.4, 2.0)
CUTS: dict[str, tuple[Any, ...]] = {
    "top_k": (3, 4, 5, 6, 7),
    "top_p": (0.6, 0.75, 0.9),
    "min_p": (0.1, 0.2, 0.4),
}
DECODERS = [
    Sampler(temperature, **{cut: value})
    for temperature in TEMPERATURES
    for cut, values in CUTS.items()
    for value in values
    if (temperature, cut, value) != (2.0, "min_p", 0.1)  # it would cut nothing
]

FAULTS: dict[str, Callable[[Sampler, Array], Array]] = {
    "multiplies the logits by T": lambda s, u: replace(s, temperature=1 / s.temperature).probs(u),
    "divides probabilities by T, so T does nothing": lambda s, u: replace(s, temperature=1).probs(
        u
    ),
    "applies the temperature last": lambda s, u: replace(s, temperature_last=True).probs(u),
    "top-k keeps k + 1 tokens": lambda s, u: replace(s, top_k=s.top_k and s.top_k + 1).probs(u),
    "top-p drops the token that crosses p": lambda s, u: without_crossing(s, u),
    "doesn't renormalise after a cut": lambda s, u: (
        Sampler(s.temperature).probs(u) * (s.probs(u) > 0)
    ),
    "returns the probabilities sorted": lambda s, u: np.sort(s.probs(u))[::-1],
}


@dataclass(frozen=True)
class Job:
    brief: str
    least_grammatical: float
    least_diversity: float
    most_repetition: float
    answer: Sampler

    def is_met_by(self, scores: Scores) -> bool:
        return (
            scores.grammatical >= self.least_grammatical
            and scores.diversity >= self.least_diversity
            and scores.repetition <= self.most_repetition
        )

    def __str__(self) -> str:
        return (
            f"{self.brief} Reach grammatical ≥ {self.least_grammatical:.1%}, "
            f"diversity ≥ {self.least_diversity:.1%} and repetition ≤ {self.most_repetition:.1%}."
        )


JOBS = [
    Job(
        "A reading primer: varied, with next to no mistakes.",
        0.993,
        0.575,
        0.05,
        Sampler(1.5, min_p=0.1),
    ),
    Job("Ideas for a writers' club: wide variety.", 0.97, 0.6, 0.02, Sampler(2, min_p=0.05)),
    Job(
        "Bedtime stories for a child who hates repeats.",
        0.99,
        0.4,
        0.015,
        Sampler(0.7, repetition_penalty=1.2),
    ),
]


class Homework:
    """`counts`: the mystery decoder's draws. `broken`: five samplers. `job`: what to tune for."""

    def __init__(self, student_id: str) -> None:
        self.student_id = unicodedata.normalize("NFKC", str(student_id)).strip().casefold()
        if not self.student_id:
            raise ValueError("student_id is empty. Give the id that your teacher knows you by.")
        # Python keeps random() the same from version to version, so all below is built on it.
        rng = random.Random(f"toygpt_nb homework {self.student_id}")
        self._decoder = DECODERS[int(rng.random() * len(DECODERS))]
        self._faults = dict(zip("ABCDE", sorted(FAULTS, key=lambda _: rng.random()), strict=False))
        self.job = JOBS[int(rng.random() * len(JOBS))]
        self.broken = {letter: broken_sampler(fault) for letter, fault in self._faults.items()}
        self.probs = {name: np.array(probs) for name, probs in CONTEXTS.items()}
        self.counts = {name: self._draws(probs, rng) for name, probs in self.probs.items()}

    def _draws(self, probs: Array, rng: random.Random) -> Array:
        edges = self._decoder.probs(np.log(probs)).cumsum()
        tally = Counter(np.searchsorted(edges, [rng.random() for _ in range(DRAWS)]).tolist())
        return np.array([tally[token] for token in range(len(probs))])


def broken_sampler(fault: str) -> Callable[..., Array]:
    def sampler(
        logits: ArrayLike, temperature: float = 1, top_k: int = 0, top_p: float = 1
    ) -> Array:
        settings = Sampler(temperature or 1e-9, top_k, top_p)
        return FAULTS[fault](settings, np.asarray(logits, dtype=float))

    return sampler


def without_crossing(sampler: Sampler, logits: Array) -> Array:
    before, after = replace(sampler, top_p=1).probs(logits), sampler.probs(logits)
    kept = int(np.count_nonzero(after))
    crosses = before[after > 0].sum() > sampler.top_p + 1e-9
    return replace(sampler, top_p=1, top_k=max(1, kept - int(crosses))).probs(logits)


def answer_key(student_id: str) -> str:
    homework = Homework(student_id)
    decoder = {"temperature": homework._decoder.temperature} | active_settings(homework._decoder)
    return "\n".join(
        [
            f"Student {homework.student_id}",
            f"  1. {arguments(decoder)}",
            *(f"  2{letter}. {fault}" for letter, fault in homework._faults.items()),
            f"  3. {homework.job}",
            f"     One answer: Sampler({arguments(active_settings(homework.job.answer))})",
        ]
    )
