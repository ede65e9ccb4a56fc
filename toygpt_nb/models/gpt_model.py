"""A GPT with its tokenizer: reads prompts in batches and continues them from a cache."""

from collections.abc import Sequence
from os import PathLike

import numpy as np

from ..probability import Array
from . import checkpoint, gpt
from .protocol import Model, Tokenizer
from .threads import threads_for
from .vocabulary import BOS, EOS, Vocabulary
from .weights import Config, Named, nest, parameter_count, working_bytes


class GPTModel(Model):
    def __init__(self, config: Config, named: Named, tokenizer: Tokenizer) -> None:
        super().__init__(tokenizer)
        self.config = config
        self.named = named
        self.weights = nest(named, config.layers)
        self.losses: list[checkpoint.Loss] = []  # its loss curve, if train() made it

    def __repr__(self) -> str:
        c = self.config
        return (
            f"GPT: {parameter_count(c):,} parameters, {c.vocab_size:,} tokens, width {c.width}, "
            f"{c.layers} layers of {c.heads} heads, context {c.context}"
        )

    def with_start(self, prompt: Sequence[int]) -> list[int]:
        """The ids that the network reads for this prompt."""
        return [BOS, *prompt]

    def logits(self, vectors: Array) -> Array:
        logits = gpt.lm_head(self.weights, vectors)
        logits[..., :EOS] = -np.inf  # [PAD], [UNK] and [BOS] are never generated
        return logits

    def start(self, prompts: Sequence[Sequence[int]]) -> "GPTCursor":
        return GPTCursor(self, [self.with_start(prompt) for prompt in prompts])

    def logits_along(self, prompt: Sequence[int], ids: Sequence[int]) -> Array:
        read = [*self.with_start(prompt), *ids[:-1]]
        if not ids or len(read) > self.config.context:
            return super().logits_along(prompt, ids)
        with threads_for(self.config):
            vectors, _ = gpt.forward(self.weights, self.config.heads, np.array([read]))
            return self.logits(vectors[0, -len(ids) :]).astype(np.float64)

    def bytes_per_row(self, length: int) -> int:
        return super().bytes_per_row(length) + working_bytes(self.config, length)

    def save(self, folder: str | PathLike[str]) -> None:
        """Write the model to a folder that is new, empty, or holds an earlier save."""
        if not isinstance(self.tokenizer, Vocabulary):
            raise ValueError("Only trained models can be saved. Load GPT-2 again by its name.")
        checkpoint.save(folder, self.config, self.named, self.tokenizer, self.losses)


class GPTCursor:
    """One forward pass a step, however many rows there are."""

    def __init__(self, model: GPTModel, sequences: list[list[int]]) -> None:
        self.model = model
        self.sequences = sequences
        self._read_afresh()

    def advance(self, rows: Sequence[int], tokens: Sequence[int]) -> None:
        self.sequences = [[*self.sequences[r], t] for r, t in zip(rows, tokens, strict=True)]
        if self.cache[0][0].shape[2] == self.model.config.context:
            # The window slides, so every token's position changes and the cache is no use.
            self._read_afresh()
        else:
            self._select(rows)
            self._feed(np.array(tokens)[:, None], self.cache)

    def _read_afresh(self) -> None:
        windows = [tuple(ids[-self.model.config.context :]) for ids in self.sequences]
        distinct = {window: row for row, window in enumerate(dict.fromkeys(windows))}
        longest = max(map(len, distinct))
        # Padding goes on the left, so that every row's newest token is in the last column.
        self.padding = np.array([longest - len(window) for window in distinct])
        self._feed(np.array([(0,) * (longest - len(w)) + w for w in distinct]), None)
        rows = [distinct[window] for window in windows]  # equal prompts were read only once
        self._select(rows)
        self.logits: Array = self.logits[rows]

    def _feed(self, ids: Array, cache: gpt.Cache | None) -> None:
        weights, config = self.model.weights, self.model.config
        with threads_for(config):
            vectors, self.cache = gpt.forward(weights, config.heads, ids, cache, self.padding, True)
            self.logits = self.model.logits(vectors[:, -1:])[:, 0]

    def _select(self, rows: Sequence[int]) -> None:
        if list(rows) != list(range(len(self.padding))):  # else the copy would change nothing
            self.cache = [(keys.take(rows, 0), values.take(rows, 0)) for keys, values in self.cache]
            self.padding = self.padding.take(rows)
