"""Turn prompts into ids, and refuse a job that is too large before it starts."""

import warnings
from collections.abc import Sequence

from .. import checks
from ..models.protocol import Model

Prompt = str | Sequence[int]

MAX_PROMPT = 100_000  # characters, or ids
MAX_NEW_TOKENS = 10_000
MAX_ROWS = 100_000  # prompts in a batch, or beams
MAX_WORK = 2_000_000  # rows × new tokens
MAX_BYTES = 4 * 10**9


def prompt_ids(model: Model, prompt: Prompt) -> list[int]:
    if not hasattr(prompt, "__len__"):
        raise ValueError(f"prompt is {prompt!r}, but must be a text or a list of token ids.")
    checks.whole("The prompt's length", len(prompt), 0, MAX_PROMPT)
    if not isinstance(prompt, str):
        for token_id in prompt:
            checks.whole("An id in the prompt", token_id, 0, model.vocab_size - 1)
        return [int(token_id) for token_id in prompt]
    if unknown := model.tokenizer.unknown_words(prompt):
        warnings.warn(f"The model doesn't know {unknown[:5]}, and reads [UNK].", stacklevel=3)
    return model.encode(prompt)


def check_job(model: Model, name: str, rows: int, prompt_length: int, max_new_tokens: int) -> None:
    """`name` is what the caller knows `rows` as."""
    checks.whole("max_new_tokens", max_new_tokens, 0, MAX_NEW_TOKENS)
    most = min(
        MAX_ROWS,
        MAX_WORK // max(max_new_tokens, 1),
        MAX_BYTES // model.bytes_per_row(prompt_length + max_new_tokens),
    )
    checks.whole(f"With this model and max_new_tokens={max_new_tokens}, {name}", rows, 1, most)
