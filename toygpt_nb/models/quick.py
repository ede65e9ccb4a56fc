"""A small GPT's next step, rearranged for text that must keep up with a slider.

On a few rows, NumPy spends far longer on being called than on arithmetic. So whatever a step
does to the weights alone is done once, here. gpt.py has the model itself, and gives the same
logits but for rounding.
"""

import math
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from ..probability import Array, exp_normalise
from . import gpt
from .gpt_model import GPTCursor, GPTModel
from .protocol import Model
from .threads import threads_for
from .training import TrainedModel
from .vocabulary import EOS
from .weights import parameter_count

Linear = tuple[Array, Array]  # a matrix and its bias
MOST_PARAMETERS = 1_000_000  # beyond this the arithmetic takes over
REMEMBERED = 64  # tokens; each remembered step holds a whole cache


def quick(model: Model) -> Model:
    """A model that writes the same text: a quicker one, if it is a small GPT of our own kind."""
    if isinstance(model, GPTModel) and type(model) in (GPTModel, TrainedModel):  # no subclass
        return QuickModel(model) if parameter_count(model.config) <= MOST_PARAMETERS else model
    return model


class QuickModel(GPTModel):
    def __init__(self, model: GPTModel) -> None:
        super().__init__(model.config, model.named, model.tokenizer)
        w, width = model.weights, model.config.width
        self.weights, self.epsilon = w, np.array(1e-5 * width, np.float32)
        self.tokens, self.positions = centred(w["tokens"]), centred(w["positions"])
        self.blocks = [
            (
                after_norm(block["norm1"], **block["qkv"]),
                (centred(block["out"]["weight"]), centred(block["out"]["bias"])),
                after_norm(block["norm2"], **block["up"]),
                (centred(block["down"]["weight"]), centred(block["down"]["bias"])),
            )
            for block in w["blocks"]
        ]
        never = np.where(np.arange(self.vocab_size) < EOS, -np.inf, 0).astype(np.float32)
        self.head = after_norm(w["norm"], w["tokens"].T, never)

    def start(self, prompts: Sequence[Sequence[int]]) -> GPTCursor:
        return QuickCursor(self, [self.with_start(prompt) for prompt in prompts])

    def normed(self, x: Array, weight: Array, bias: Array) -> Array:
        return (x / np.sqrt(np.vecdot(x, x) + self.epsilon)[:, None]).dot(weight) + bias

    def step(self, ids: Array, cache: gpt.Cache) -> tuple[Array, gpt.Cache]:
        """One new id for each of B rows of equal length: logits (B, V), and the longer cache."""
        rows, heads, seen, size = cache[0][0].shape
        x, longer = self.tokens.take(ids, 0) + self.positions[seen], []  # (B, D)
        for (qkv, out, up, down), (keys, values) in zip(self.blocks, cache, strict=True):
            new = self.normed(x, *qkv).reshape(rows, 3, heads, 1, size)
            keys = np.concatenate([keys, new[:, 1]], 2)
            values = np.concatenate([values, new[:, 2]], 2)
            longer.append((keys, values))
            read = exp_normalise(new[:, 0] @ keys.swapaxes(2, 3) / math.sqrt(size)) @ values
            x += read.reshape(x.shape).dot(out[0]) + out[1]
            x += gpt.gelu.fun(self.normed(x, *up)).dot(down[0]) + down[1]
        return self.normed(x, *self.head), longer


class QuickCursor(GPTCursor):
    model: QuickModel
    # The last step taken at each length. All panels share it, as only one is dragged at a time.
    last: ClassVar[dict[tuple[int, bool], tuple[object, Array, gpt.Cache]]] = {}

    def _feed(self, ids: Array, cache: gpt.Cache | None) -> None:
        """The dice are fixed, so after a small move most texts begin as they did before."""
        length, asked = max(map(len, self.sequences)), (self.model, self.sequences)
        place = length, cache is None
        if place in self.last and self.last[place][0] == asked:
            _, self.logits, self.cache = self.last[place]
        elif cache and not any(self.padding.tolist()):
            with threads_for(self.model.config):
                self.logits, self.cache = self.model.step(ids[:, 0], cache)
        else:
            super()._feed(ids, cache)
        if length <= REMEMBERED:
            self.last[place] = asked, self.logits, self.cache


def centred(weight: Array) -> Array:
    """If all that is added to x has mean 0, layer norm has no mean to take away."""
    return weight - weight.mean(-1, keepdims=True)


def after_norm(norm: gpt.Weights, weight: Array, bias: Array) -> Linear:
    """Layer norm's own scale and shift, moved into the matrix that follows it."""
    scale = norm["weight"][:, None] * math.sqrt(len(weight))
    return np.ascontiguousarray(scale * weight), norm["bias"] @ weight + bias
