"""Read GPT-2's published files into our GPT. Only names change: the forward pass is the same."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors import safe_open

from ..probability import Array
from . import gpt
from .byte_tokens import ByteTokenizer
from .gpt_model import GPTModel
from .weights import Config, Named, check_weights, shapes

THEIR_NAMES = {
    "tokens": "wte.weight",
    "positions": "wpe.weight",
    "norm": "ln_f",
    "norm1": "ln_1",
    "qkv": "attn.c_attn",
    "out": "attn.c_proj",
    "norm2": "ln_2",
    "up": "mlp.c_fc",
    "down": "mlp.c_proj",
}
ASSUMED = {  # settings that gpt.py builds in
    "activation_function": "gelu_new",
    "layer_norm_epsilon": 1e-5,
    "scale_attn_weights": True,
    "scale_attn_by_inverse_layer_idx": False,
    "tie_word_embeddings": True,
}


class GPT2(GPTModel):
    is_gpt2 = True

    def with_start(self, prompt: Sequence[int]) -> list[int]:
        return list(prompt) or [self.eos_id]

    def logits(self, vectors: Array) -> Array:
        return gpt.lm_head(self.weights, vectors)


def read_config(path: Path) -> Config:
    try:
        theirs = json.loads(path.read_bytes())
        if (kind := theirs.get("model_type")) != "gpt2":
            raise ValueError(f"its architecture is {kind!r}")
        for key, value in ASSUMED.items():
            if theirs.get(key, value) != value:
                raise ValueError(f"its {key} is {theirs[key]!r}")
        return Config(
            *(theirs[k] for k in ("vocab_size", "n_positions", "n_embd", "n_head", "n_layer"))
        )
    except (ValueError, KeyError, AttributeError) as error:
        raise ValueError(
            f"{path} is damaged or isn't GPT-2's ({error}). Try 'openai-community/gpt2'."
        ) from None


def their_name(name: str) -> str:
    """'0.qkv.bias' is 'h.0.attn.c_attn.bias'."""
    parts = ".".join(THEIR_NAMES.get(part, part) for part in name.split("."))
    return f"h.{parts}" if name[0].isdigit() else parts


def read_weights(folder: Path, config: Config) -> Named:
    ours = {their_name(name): name for name in shapes(config)}
    named = {}
    for path in sorted(folder.glob("model*.safetensors")):
        with safe_open(path, "np") as file:
            keys = file.keys()
        for key in keys:
            if name := ours.get(key.removeprefix("transformer.")):
                # Opened anew each time: an open file's pages count as memory, doubling the peak.
                with safe_open(path, "np") as file:
                    named[name] = file.get_tensor(key).astype(np.float32, copy=False)
    check_weights(named, config)
    return named


def load(folder: Path) -> GPT2:
    config = read_config(folder / "config.json")
    if not any(folder.glob("model*.safetensors")):
        raise ValueError(f"{folder} has no model.safetensors. Save the model in that format.")
    try:
        tokenizer = ByteTokenizer(folder)
        if len(tokenizer) != config.vocab_size:
            raise ValueError("the tokenizer doesn't fit the weights")
        return GPT2(config, read_weights(folder, config), tokenizer)
    except MemoryError:
        raise
    except Exception as error:  # the tokenizers library raises plain Exceptions
        raise ValueError(
            f"A file in {folder} is missing or damaged ({error}). Fetch the model again: "
            "for a download, delete its folder in huggingface_hub's cache."
        ) from None
