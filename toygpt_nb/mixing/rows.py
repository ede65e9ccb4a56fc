"""Cut a table's text into rows, and tell its title and header from its data."""

import csv
import re
from typing import NamedTuple

from .amounts import is_amount

SEPARATORS = "\t;,，"
NAME_WORDS = "name|lang|language|source|task|dataset|corpus|domain|名称|语言|来源|任务|语料"
SIZE_WORDS = "size|count|number|token|word|page|example|char|character|byte|document|sentence"
NAME_HEADER = re.compile(f"({NAME_WORDS})s?")
SIZE_HEADER = re.compile(rf"n$|\D*?(\b({SIZE_WORDS})s?\b|大小|数量|规模)")
TITLE = re.compile(rf"\b({NAME_WORDS}|{SIZE_WORDS}|table|sep)s?\b|语言|语料|大小|数量|规模")


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def has_size(self) -> bool:
        return any(map(is_amount, self.cells[1:]))

    @property
    def is_header(self) -> bool:
        """Strict, because "English, 54k tokens" must be reported and not skipped."""
        name, *rest = (cell.lower().replace("_", " ") for cell in self.cells)
        labelled = NAME_HEADER.fullmatch(name) or any(map(SIZE_HEADER.match, rest))
        return bool(rest and labelled) and not any(cell[:1].isdigit() for cell in rest)

    @property
    def is_title(self) -> bool:
        words = self.cells[0].lower().split()
        is_phrase = len(words) > 2 and not is_amount(words[-1])
        return len(self.cells) == 1 and (is_phrase or bool(TITLE.search(" ".join(words))))

    @property
    def may_be_title(self) -> bool:
        """Only a header beneath it can show that "Corpus sizes, 2026" is a title."""
        dated = " " in self.cells[0] and re.fullmatch(r"(19|20)\d\d", self.cells[-1])
        return bool(dated) or not self.has_size


def find_separator(lines: list[str]) -> str:
    """The one that gives the most rows of two cells."""
    present = [mark for mark in SEPARATORS if any(mark in line for line in lines)] or [","]
    return max(present, key=lambda mark: sum(len(row.cells) == 2 for row in split(lines, mark)))


def split(lines: list[str], separator: str) -> list[Row]:
    """The rows that hold anything, without the columns that hold nothing."""
    readers = (csv.reader([line], delimiter=separator, skipinitialspace=True) for line in lines)
    table = [[cell.strip() for cell in next(reader, [])] for reader in readers]
    used = sorted({column for cells in table for column, cell in enumerate(cells) if cell})
    rows = []
    for number, cells in enumerate(table, 1):
        cells = [cells[column] for column in used if column < len(cells)]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(number, cells))
    return rows


def name_first(rows: list[Row]) -> list[Row]:
    """Swap the columns if sizes appear in the first, and never in the second."""
    pairs = [row for row in rows if len(row.cells) == 2]
    if any(is_amount(row.cells[0]) for row in pairs) and not any(row.has_size for row in rows):
        return [Row(row.line, row.cells[::-1]) for row in rows]
    return rows


def count_headings(rows: list[Row]) -> int:
    """How many rows lead up to the header and include it; with no header, how many are titles."""
    for count, row in enumerate(rows, 1):
        if row.is_header:
            return count
        if not row.may_be_title:
            break
    return next((count for count, row in enumerate(rows) if not row.is_title), len(rows))
