"""The nucleus panel, driven by a function that a student wrote."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..decoding.sampler import Sampler, Step
from ..models.protocol import Model
from ..probability import Array, exp_normalise
from ..views.picture import Picture
from . import controls
from .context import OPENING
from .nucleus import CutPanel


@dataclass(frozen=True, kw_only=True)
class OwnSampler(Sampler):
    cut: Callable[..., Any]
    value: float

    def _shaping(self, slack: float) -> list[Step]:
        return [*super()._shaping(slack), ("your cut", self._apply)]

    def _apply(self, logits: Array) -> Array:
        rows = [self.cut(probs, self.value) for probs in exp_normalise(logits)]
        probs = np.array(rows, dtype=float)
        if probs.shape != logits.shape:
            raise ValueError(
                f"The function must return {logits.shape[1]:,} probabilities, one a token."
            )
        if not (probs >= 0).all() or (abs(probs.sum(-1) - 1) > 1e-6).any():
            raise ValueError("The function must return numbers from 0 to 1 that sum to 1.")
        with np.errstate(divide="ignore"):
            return np.log(probs)


class OwnCut(CutPanel):
    """`cut(probs, value)` returns new probabilities. For a top-k, give limits=(1, 50)."""

    def __init__(
        self,
        cut: Callable[..., Any],
        prompt: str = OPENING,
        *,
        limits: tuple[float, float] = (0.0, 1.0),
        model: Model | None = None,
        **settings: Any,
    ) -> None:
        self.cut, (low, high) = cut, limits
        if isinstance(low, int) and isinstance(high, int) and high - low > 1:
            slider = controls.whole_slider("your value", (low + high) // 2, low, high)
        else:
            slider = controls.slider("your value", (low + high) / 2, low, high, (high - low) / 100)
        row = {"value": slider, "temperature": controls.temperature(), "seed": controls.seed()}
        super().__init__(model, prompt, row, **settings)

    def draw(
        self, prompt: str, source: str, value: float, temperature: float, seed: int
    ) -> Picture:
        context = self.context(source, prompt)
        sampler: Sampler = OwnSampler(temperature, cut=self.cut, value=value)
        if self.cut(context.probs.copy(), value) is None:
            name = getattr(self.cut, "__name__", "")
            if name not in ("top_k", "top_p", "min_p"):
                raise ValueError("The function returns nothing. It must return probabilities.")
            setting: dict[str, Any] = {name: value}
            sampler = Sampler(temperature, **setting)
            self.notice = f"Your {name} returns nothing yet, so the package's own stands in for it."
        return self.draw_cut(context, sampler, seed)
