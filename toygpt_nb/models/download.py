"""Fetch GPT-2's files from huggingface.co, through huggingface_hub's cache."""

from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download, try_to_load_from_cache

from .gpt2 import read_config

FILES = ("config.json", "tokenizer.json", "model.safetensors")


def is_cached(name: str) -> bool:
    return all(isinstance(try_to_load_from_cache(name, file), str) for file in FILES)


def fetch(name: str, progress: Any = None) -> Path:
    """The folder that holds the model. `progress` is a tqdm class to use for the bar."""
    offline = is_cached(name)  # then don't wait for a network that may not be there
    for file in FILES:
        try:
            path = Path(hf_hub_download(name, file, local_files_only=offline, tqdm_class=progress))
        except Exception as error:  # the hub's, the HTTP client's or the disk's
            raise ValueError(
                f"Couldn't download {file} of {name!r} ({type(error).__name__}). Check the name, "
                "the network and the free disk space, set HF_ENDPOINT to a mirror, or give the "
                "path of a folder with the model. load_model() needs no download."
            ) from None
        if file == "config.json":
            read_config(path)  # refuse another architecture before its weights come down
    return path.parent
