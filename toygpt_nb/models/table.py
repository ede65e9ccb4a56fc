"""A language model small enough to write by hand."""

from collections.abc import Mapping

import numpy as np

from .. import checks
from ..language import tr, value_error
from ..probability import Array
from .plain import PlainModel
from .vocabulary import EOS, SPECIALS, Vocabulary

MAX_ENTRIES = 100_000


class TableModel(PlainModel):
    """{prefix: {token: probability}}. A prefix with no row is followed by [EOS] for certain."""

    def __init__(self, table: Mapping[str, Mapping[str, float]]) -> None:
        checks.whole("the number of rows in the table", len(table), 1, MAX_ENTRIES)
        checks.whole("the number of entries", sum(map(len, table.values())), 0, MAX_ENTRIES)
        for prefix, row in table.items():
            check_row(prefix, row)
        words = [word for prefix, row in table.items() for word in [*prefix.split(), *row]]
        vocabulary = Vocabulary(words, unit="symbol")
        super().__init__(vocabulary)
        self.rows = {
            tuple(self.encode(prefix)): {vocabulary.ids[t]: p for t, p in row.items() if p > 0}
            for prefix, row in table.items()
        }
        if len(self.rows) < len(table):
            raise value_error("Two rows of the table have the same prefix, apart from spaces.")

    def logits_after(self, prefix: tuple[int, ...]) -> Array:
        row = self.rows.get(prefix, {EOS: 1.0})
        logits = np.full(self.vocab_size, -np.inf)
        logits[list(row)] = np.log(list(row.values()))
        return logits


def check_row(prefix: str, row: Mapping[str, float]) -> None:
    where = tr("after {!r}", prefix) if prefix else tr("at the start")
    for token, probability in row.items():
        if token.split() != [token] or token in SPECIALS[:EOS]:
            raise value_error("The token {!r} {} must be one word, or [EOS].", token, where)
        checks.number(tr("The probability of {!r} {}", token, where), probability, 0, 1)
    total = sum(row.values())
    if abs(total - 1) > 1e-6:
        raise value_error("The probabilities {} sum to {:.7g}, but must sum to 1.", where, total)
