"""A sampler: the settings that turn a model's logits into the distribution to draw from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..probability import Array, apply_temperature, as_logits, exp_normalise
from . import steps

Step = tuple[str, Callable[[Array], Array]]

TRANSFORMERS_ORDER = ("temperature", "top-k", "top-p", "min-p", "typical")
LLAMA_CPP_ORDER = ("top-k", "typical", "top-p", "min-p", "temperature")


@dataclass(frozen=True)
class Sampler:
    """Every default means "off", so Sampler() draws from the model's own distribution."""

    temperature: float = 1.0
    top_k: int = 0
    top_p: float = 1.0
    min_p: float = 0.0
    typical_p: float = 1.0
    repetition_penalty: float = 1.0
    no_repeat_ngram_size: int = 0
    temperature_last: bool = False

    def __post_init__(self) -> None:
        checks.number("temperature", self.temperature, 0)
        checks.whole("top_k", self.top_k, 0)
        checks.number("top_p", self.top_p, 0, 1)
        checks.number("min_p", self.min_p, 0, 1)
        checks.number("typical_p", self.typical_p, 0, 1)
        checks.number("repetition_penalty", self.repetition_penalty, 1e-6, 1e6)
        checks.whole("no_repeat_ngram_size", self.no_repeat_ngram_size, 0)

    def probs(self, logits: ArrayLike, history: Sequence[int] = ()) -> Array:
        """The distribution that the next token is drawn from. `history` is the ids so far."""
        stages = self.stages(logits, history)
        return stages[-1][1] if stages else exp_normalise(as_logits(logits))

    def stages(self, logits: ArrayLike, history: Sequence[int] = ()) -> list[tuple[str, Array]]:
        """The name of each active step, and the distribution after it."""
        shape = as_logits(logits).shape
        rows = as_logits(logits).reshape(-1, shape[-1])
        for token_id in history:
            checks.whole("An id in history", token_id, 0, shape[-1] - 1)
        # float32 logits can't say 0.3 to nine digits, so their boundaries need more slack.
        slack = 1e-7 if np.asarray(logits).dtype == np.float32 else steps.SLACK
        result = []
        for name, step in self._history_steps([list(history)] * len(rows)) + self._shaping(slack):
            rows = step(rows)
            if np.isneginf(rows.max(-1)).any():
                raise ValueError(f"The {name} leaves no token to draw after this history.")
            result.append((name, exp_normalise(rows).reshape(shape)))
        return result

    def _final_logits(self, logits: Array, histories: steps.Histories) -> Array:
        """Every step, for generation: a history for each row, and all -inf if all is banned."""
        for _, step in self._history_steps(histories):
            logits = step(logits)
        if self.no_repeat_ngram_size and (blocked := np.isneginf(logits.max(-1))[:, None]).any():
            return np.where(blocked, -np.inf, self._shaped(np.where(blocked, 0, logits)))
        return self._shaped(logits)

    def _shaped(self, logits: Array) -> Array:
        for _, step in self._shaping(steps.SLACK):
            logits = step(logits)
        return logits

    def _history_steps(self, histories: steps.Histories) -> list[Step]:
        penalty, n = self.repetition_penalty, self.no_repeat_ngram_size
        active: list[Step] = []
        if penalty != 1:
            active += [
                ("repetition penalty", lambda x: steps.repetition_penalty(x, histories, penalty))
            ]
        if n:
            active += [("n-gram ban", lambda x: steps.ngram_ban(x, histories, n))]
        return active

    def _shaping(self, slack: float) -> list[Step]:
        """The active steps that look at the logits alone, in order."""
        every = {
            "temperature": (
                self.temperature != 1,
                lambda x: apply_temperature(x, self.temperature),
            ),
            "top-k": (self.top_k > 0, lambda x: steps.top_k(x, self.top_k)),
            "top-p": (self.top_p < 1, lambda x: steps.top_p(x, self.top_p, slack)),
            "min-p": (self.min_p > 0, lambda x: steps.min_p(x, self.min_p, slack)),
            "typical": (self.typical_p < 1, lambda x: steps.typical(x, self.typical_p, slack)),
        }
        order = LLAMA_CPP_ORDER if self.temperature_last else TRANSFORMERS_ORDER
        return [(name, every[name][1]) for name in order if every[name][0]]
