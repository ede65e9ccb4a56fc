"""The answer to a prediction, out of sight until the reader asks for it."""

from dataclasses import dataclass
from html import escape

from ..language import Phrase
from .picture import Picture

ASK = Phrase("Make your prediction, then click here")


@dataclass(frozen=True, repr=False)
class Fold:
    parts: tuple[Picture | str, ...]

    def _repr_html_(self) -> str:
        return f"<details><summary>{ASK}</summary>{''.join(map(as_html, self.parts))}</details>"

    def __repr__(self) -> str:
        return "\n".join(map(str, self.parts))


def folded(*parts: Picture | str) -> Fold:
    return Fold(parts)


def as_html(part: Picture | str) -> str:
    return part._repr_html_() if isinstance(part, Picture) else f"<pre>{escape(str(part))}</pre>"
