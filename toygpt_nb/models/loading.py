"""Find a model: the bundled one, a folder, or a name on huggingface.co."""

import re
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import Any

from .. import data
from ..language import value_error
from . import checkpoint
from .files import read_json
from .gpt_model import GPTModel
from .protocol import Model
from .threads import IN_BROWSER

BUNDLED = data.FOLDER / "story_model"
HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
SHORT_NAMES = {"distilgpt2": "distilbert/distilgpt2"} | {
    name: f"openai-community/{name}" for name in ("gpt2", "gpt2-medium", "gpt2-large", "gpt2-xl")
}
GPT2_PACKAGES = ("huggingface_hub", "tokenizers")
INSTALL = 'pip install torch "transformers>=5.3"'


def load_model(name: str | PathLike[str] | None = None, *, progress: Any = None) -> GPTModel | Any:
    """The bundled story model; or a folder, ours or transformers'; or a name on huggingface.co.

    GPT-2 runs on our own NumPy code, as a GPTModel, and any other kind on transformers.
    `progress` is a tqdm class that replaces the usual download bar.
    """
    model = find(name, progress)
    model.source = None if name is None else str(name)
    return model


@cache
def story_model() -> Model:
    """One copy of the bundled model, for the panels and the homework to share."""
    return load_model()


def find(name: str | PathLike[str] | None, progress: Any) -> Model:
    folder = BUNDLED if name is None else Path(name).expanduser()
    if (folder / checkpoint.MANIFEST).exists():
        config, named, vocabulary, losses = checkpoint.load(folder)
        model = GPTModel(config, named, vocabulary)
        model.losses = losses
        return model
    if not (folder / "config.json").exists():
        full_name = SHORT_NAMES.get(name, name) if isinstance(name, str) else ""
        if folder.exists() or not HUB_NAME.fullmatch(full_name):
            raise value_error(
                "{!r} is neither a folder with a model.json or config.json, nor a name "
                "such as 'openai-community/gpt2'.",
                str(name),
            )
        check_gpt2_packages()
        from .download import fetch  # only now, as it needs the extra packages

        folder = fetch(full_name, progress)
    return reader_for(folder)(folder)


def reader_for(folder: Path) -> Callable[[Path], Model]:
    """The function that loads this kind of model, judged by its config.json alone."""
    check_gpt2_packages()
    from . import gpt2

    read_json(folder / "config.json")  # no further package would mend a damaged file
    try:
        gpt2.read_config(folder / "config.json")
        return gpt2.load
    except ValueError as why:
        if not (find_spec("torch") and find_spec("transformers")):
            raise value_error(
                "{} It needs the 'transformers' extra. Run: {}", why, INSTALL
            ) from None
    from . import adapter  # only now, as it needs torch

    adapter.check_folder(folder)
    return adapter.load


def from_transformers(model: Any, tokenizer: Any) -> Model:
    """Wrap a causal language model of transformers. Neither it nor its tokenizer is changed."""
    if not getattr(model, "generation_config", None) or not hasattr(tokenizer, "chat_template"):
        raise ValueError(
            f"Got a {type(model).__name__} and a {type(tokenizer).__name__}, but need a model "
            "from AutoModelForCausalLM and then a tokenizer from AutoTokenizer."
        )
    from .adapter import TransformersModel

    return TransformersModel(model, tokenizer)


def chat_prompt(model: Any, message: str) -> list[int]:
    """The ids of a user's message in the model's chat template, up to where the reply begins."""
    if not isinstance(message, str):
        raise ValueError(f"message is {message!r}, but must be a text.")
    if not getattr(model, "has_chat_template", False):
        raise ValueError("This model has no chat template. Give it the text itself as the prompt.")
    return model.encode(model.tokenizer.chat(message))


def check_gpt2_packages() -> None:
    if IN_BROWSER:
        raise value_error(
            "GPT-2 and other downloaded models need an installed copy of the course: "
            "they can't run in the browser. The README says how to install it."
        )
    if missing := [package for package in GPT2_PACKAGES if not find_spec(package)]:
        raise value_error("GPT-2 needs the 'gpt2' extra. Run: pip install {}", " ".join(missing))
