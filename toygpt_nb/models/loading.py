"""Find a model: the bundled one or a folder."""

from os import PathLike
from pathlib import Path

from .. import data
from . import checkpoint
from .gpt_model import GPTModel

BUNDLED = data.FOLDER / "story_model"


def load_model(name: str | PathLike[str] | None = None) -> GPTModel:
    """The bundled story model, or the model in a folder."""
    folder = BUNDLED if name is None else Path(name).expanduser()
    config, named, vocabulary, losses = checkpoint.load(folder)
    model = GPTModel(config, named, vocabulary)
    model.losses = losses
    return model
