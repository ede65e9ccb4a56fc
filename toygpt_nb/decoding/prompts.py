"""Turn prompts into ids, and refuse a job that is wrong or too large before it starts."""

import warnings
from collections.abc import Sequence, Sized

from .. import checks
from ..language import tr
from ..models.protocol import Model
from .sampler import Sampler

Prompt = str | Sequence[int]

MAX_PROMPT = 100_000  # characters, or ids
MAX_BATCH = 50_000_000  # the same, over all the prompts
MAX_NEW_TOKENS = 10_000
MAX_ROWS = 100_000  # prompts in a batch, or beams
MAX_WORK = 2_000_000  # rows × new tokens
MAX_SEQUENCES = 100_000  # in an exhaustive search
MAX_BYTES = 4 * 10**9


def prompt_ids(model: Model, prompt: Prompt) -> list[int]:
    check_model(model)
    checks.whole("The prompt's length", length_of(prompt), 0, MAX_PROMPT)
    if not isinstance(prompt, str):
        for token_id in prompt:
            checks.whole("An id in the prompt", token_id, 0, model.vocab_size - 1)
        return [int(token_id) for token_id in prompt]
    if unknown := model.tokenizer.unknown_words(prompt):
        warnings.warn(tr("The model doesn't know {}, and reads [UNK].", unknown[:5]), stacklevel=3)
    return model.encode(prompt)


def batch_ids(model: Model, prompts: Sequence[Prompt], max_new_tokens: int) -> list[list[int]]:
    """Encoding takes time, so the job is first judged by its longest prompt alone."""
    is_list = isinstance(prompts, Sized) and not isinstance(prompts, str)
    checks.that(is_list, "prompts", prompts, "a list of prompts")
    checks.whole("The number of prompts", len(prompts), 0, MAX_ROWS)
    longest = prompt_ids(model, max(prompts, key=length_of, default=""))
    check_job(model, "the number of prompts", len(prompts) or 1, len(longest), max_new_tokens)
    checks.whole("The prompts' total length", sum(map(len, prompts)), 0, MAX_BATCH)
    return [prompt_ids(model, prompt) for prompt in prompts]


def length_of(prompt: Prompt) -> int:
    checks.that(isinstance(prompt, Sized), "prompt", prompt, "a text or a list of token ids")
    return len(prompt)


def check_model(model: Model) -> None:
    checks.that(hasattr(model, "start"), "model", model, "a model: use load_model to get one")


def check_sampler(sampler: Sampler) -> None:
    wanted = "a Sampler, such as Sampler(temperature=0.7) or Sampler(custom=function)"
    checks.that(isinstance(sampler, Sampler), "sampler", sampler, wanted)
    if (type(sampler).probs, type(sampler).stages) != (Sampler.probs, Sampler.stages):
        raise ValueError(
            f"{type(sampler).__name__} overrides probs or stages, which generation can't use. "
            "Put the rule in a function(probs, history), and give it as Sampler(custom=function)."
        )


def check_job(model: Model, name: str, rows: int, prompt_length: int, max_new_tokens: int) -> None:
    """`name` is what the caller knows `rows` as."""
    checks.whole("max_new_tokens", max_new_tokens, 0, MAX_NEW_TOKENS)
    most = min(
        MAX_ROWS,
        MAX_WORK // max(max_new_tokens, 1),
        MAX_BYTES // model.bytes_per_row(prompt_length + max_new_tokens),
    )
    checks.whole(f"With this model and max_new_tokens={max_new_tokens}, {name}", rows, 1, most)


def check_tree(model: Model, max_new_tokens: int, length: int, done: int, new: int) -> None:
    """Each branch that goes on needs a row of logits, so a large vocabulary allows fewer."""
    if done + new > MAX_SEQUENCES or (length < max_new_tokens and new * model.vocab_size > 10**7):
        raise ValueError(
            f"max_new_tokens is {max_new_tokens}, but this tree is too large to search: it has "
            f"{done + new:,} branches by token {length}. Use beam_search."
        )


def rows_at_once(model: Model, length: int) -> int:
    """A step's scratch arrays can take several times what its rows keep, so leave room."""
    return max(1, MAX_BYTES // 8 // model.bytes_per_row(length))
