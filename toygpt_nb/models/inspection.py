"""Look inside a forward pass."""

from collections.abc import Sequence

import numpy as np

from .. import checks
from ..probability import Array
from . import gpt
from .gpt_model import GPTModel


def attention_maps(model: GPTModel, ids: Sequence[int]) -> Array:
    """(layers, heads, T, T): row i says how much token i reads from each token up to itself."""
    weights, heads, length = model.weights, model.config.heads, len(ids)
    checks.whole("The number of tokens", length, 1, model.config.context)
    x = (weights["tokens"][list(ids)] + weights["positions"][:length])[None]
    mask, maps = gpt.causal_mask(length, length, np.zeros(1)), []
    for block in weights["blocks"]:
        q, k, _ = gpt.queries_keys_values(gpt.layer_norm(x, **block["norm1"]), block, heads)
        maps.append(gpt.attention_weights(q, k, mask)[0])
        x, _ = gpt.transformer_block(x, block, heads, mask)
    return np.stack(maps)
