"""Find a model: the bundled one, a folder, or GPT-2 on huggingface.co."""

import re
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import Any

from .. import data
from . import checkpoint
from .gpt_model import GPTModel

BUNDLED = data.FOLDER / "story_model"
HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
GPT2_PACKAGES = ("huggingface_hub", "safetensors", "tokenizers")


def load_model(name: str | PathLike[str] | None = None, *, progress: Any = None) -> GPTModel:
    """The bundled story model; or a folder, ours or GPT-2's; or a name on huggingface.co.

    `progress` is a tqdm class that replaces the usual download bar.
    """
    model = find(name, progress)
    model.source = None if name is None else str(name)
    return model


def find(name: str | PathLike[str] | None, progress: Any) -> GPTModel:
    folder = BUNDLED if name is None else Path(name).expanduser()
    if (folder / checkpoint.MANIFEST).exists():
        config, named, vocabulary, losses = checkpoint.load(folder)
        model = GPTModel(config, named, vocabulary)
        model.losses = losses
        return model
    on_hub = isinstance(name, str) and HUB_NAME.fullmatch(name) and not folder.exists()
    if not on_hub and not (folder / "config.json").exists():
        raise ValueError(
            f"{str(name)!r} is neither a folder with a model.json or config.json, "
            "nor a name such as 'openai-community/gpt2'."
        )
    check_gpt2_packages()
    from . import download, gpt2  # only now, as they need the extra packages

    return gpt2.load(download.fetch(str(name), progress) if on_hub else folder)


def check_gpt2_packages() -> None:
    if missing := [package for package in GPT2_PACKAGES if not find_spec(package)]:
        raise ValueError(f"GPT-2 needs the 'gpt2' extra. Run: pip install {' '.join(missing)}")
