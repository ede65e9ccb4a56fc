"""GPT-2's next-token logits for a few prompts, recorded by tools/record_gpt2.py.

Each has the whole vocabulary, likeliest first, so an id here is a rank.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from .. import data
from ..probability import Array

PATH = data.FOLDER / "recorded" / "gpt2_next_token.npz"
UNIT = 1e-4  # logits are stored as the gaps between neighbours, in whole numbers of this


@dataclass(frozen=True)
class Recording:
    logits: Array
    tokens: list[str]  # the text of the leading tokens only

    def token(self, rank: int) -> str:
        return self.tokens[rank] if rank < len(self.tokens) else f"#{rank + 1:,}"


@cache
def gpt2_recordings() -> dict[str, Recording]:
    """By prompt, from the most certain to the most open."""
    with np.load(PATH) as file:
        rows = zip(file["prompts"].tolist(), file["gaps"], file["tokens"].tolist(), strict=True)
        return {prompt: Recording(-UNIT * gaps.cumsum(), tokens) for prompt, gaps, tokens in rows}
