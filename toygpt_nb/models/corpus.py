"""Text as a model trains on it: one long row of ids, and random windows onto that row."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from ..probability import Array
from .vocabulary import BOS, EOS, HAN_RUN, UNK, Vocabulary

Batch = tuple[Array, Array]  # inputs and targets, each (rows, context)


def passages(text: str) -> Iterator[str]:
    """The text's paragraphs; its lines, if no blank line divides it."""
    text = text.replace("\r\n", "\n").strip()
    parts = re.split(r"\n\s*\n", text)
    return (part.strip() for part in (parts if len(parts) > 1 else text.split("\n")))


def default_unit(text: str) -> str:
    """Characters for Chinese, which doesn't mark its words; otherwise words."""
    chinese = sum(len(match[0]) for match in HAN_RUN.finditer(text))
    return "char" if chinese > 0.3 * len(text) else "word"


def to_stream(texts: Iterable[str], vocabulary: Vocabulary) -> Array:
    """[BOS] first text [EOS] [BOS] second text [EOS] ..."""
    ids = (
        chain([BOS], (vocabulary.ids.get(t, UNK) for t in vocabulary.split(text)), [EOS])
        for text in texts
    )
    return np.fromiter(chain.from_iterable(ids), dtype=np.int32)


def windows(stream: Array, rows: int, context: int, rng: np.random.Generator) -> Batch:
    """Random stretches of the stream. Each target is the token after its input."""
    starts = rng.integers(0, len(stream) - context, rows)
    # Prompts begin at [BOS], so a window that just misses one moves back to it.
    behind = np.maximum(starts[:, None] - np.arange(context // 2 + 1), 0)
    starts -= (stream[behind] == BOS).argmax(-1)
    ids = stream[starts[:, None] + np.arange(context + 1)]
    return ids[:, :-1], ids[:, 1:]


def with_unknowns(batch: Batch, rng: np.random.Generator) -> Batch:
    """Hide one input in 200, so that the model learns to carry on after an unknown word."""
    inputs, targets = batch
    return np.where(rng.random(inputs.shape) < 0.005, UNK, inputs), targets
