"""The bundled model, the story grammars, published figures and recorded results."""

import json
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent


def published(name: str) -> Any:
    """A table from a paper or a vendor. Its "source" entry gives the credit."""
    return json.loads((FOLDER / "published" / f"{name}.json").read_text(encoding="utf-8"))


def recorded(name: str) -> Any:
    """The result of a long experiment. Its "command" entry rebuilds it."""
    return json.loads((FOLDER / "recorded" / f"{name}.json").read_text(encoding="utf-8"))
