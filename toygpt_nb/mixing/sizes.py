"""Read a table of names and sizes, as people and spreadsheets write it."""

import csv
import re
import unicodedata
from collections.abc import Mapping
from os import PathLike
from typing import NamedTuple

from .. import checks
from ..models.text_file import read_text
from .amounts import decimal_mark, is_amount, read_amount

MAX_CHARACTERS, MAX_ROWS, MAX_LINE = 1_000_000, 10_000, 500
HEADING = re.compile(
    r"\b(name|lang|language|source|task|data|dataset|corpus|code|domain|size|count|number|n"
    r"|token|word|page|example|char|character|byte|document|sentence|table|sep)s?\b"
    r"|名称|语言|来源|任务|数据|语料|大小|数量|规模"
)


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def has_size(self) -> bool:
        return any(map(is_amount, self.cells[1:]))

    @property
    def is_source(self) -> bool:
        dated = re.fullmatch(r"(19|20)\d\d", self.cells[-1]) and " " in self.cells[0]
        return self.has_size and not dated

    @property
    def sounds_like_heading(self) -> bool:
        return bool(HEADING.search(" ".join(self.cells).lower().replace("_", " ")))


def read_sizes(path: str | PathLike[str], encoding: str | None = None) -> dict[str, float]:
    """{name: size} from a file with a name and a size on each row."""
    return parse_sizes(read_text(path, encoding))[0]


def format_sizes(sizes: Mapping[str, float]) -> str:
    def quoted(name: str) -> str:
        return '"' + name.replace('"', '""') + '"' if re.search('[,，;\t"]', name) else name

    return "\n".join(f"{quoted(str(name))}, {size:.15g}" for name, size in sizes.items())


def parse_sizes(text: str) -> tuple[dict[str, float], str]:
    """The sizes, and the title above them if there is one."""
    checks.whole("The table's length in characters", len(text), 0, MAX_CHARACTERS)
    lines = text.splitlines()
    for number, line in enumerate(lines, 1):
        checks.whole(f"Line {number}'s length", len(line), 0, MAX_LINE)
    separator = max(
        "\t;,，",
        key=lambda mark: sum(len(r.cells) == 2 for r in split(lines, mark)) + 0.5 * (mark in text),
    )
    headings, rows = split_off_headings(name_first(split(lines, separator)))
    if not rows:
        raise ValueError("There are no sizes. Give a name and a size a row, as in  English, 54k")
    checks.whole("The number of rows", len(rows), 1, MAX_ROWS)
    two_columns = bool(headings) and len(headings[-1].cells) == 2
    rows = [rejoined(row, two_columns) if separator == "," else row for row in rows]
    mark = decimal_mark([row.cells[-1] for row in rows], doubtful=separator == ";")
    sizes: dict[str, float] = {}
    first_seen: dict[str, int] = {}
    for row in rows:
        try:
            name, size = name_and_size(row, mark)
            key = unicodedata.normalize("NFC", name).casefold()
            if key in first_seen:
                raise ValueError(f"{name!r} is already on line {first_seen[key]}")
            if key in ("total", "sum", "合计", "总计"):
                raise ValueError("a total would count as one more source, so delete it")
        except ValueError as error:
            raise ValueError(f"Line {row.line} ({lines[row.line - 1][:60]!r}): {error}.") from None
        sizes[name], first_seen[key] = size, row.line
    titles = [row.cells[0] for row in headings if len(row.cells) == 1 or row.has_size]
    return sizes, " ".join(titles)


def split(lines: list[str], separator: str) -> list[Row]:
    """The rows that hold anything, without the columns that hold nothing."""
    table = [
        [
            cell.strip()
            for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        ]
        for line in lines
    ]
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


def split_off_headings(rows: list[Row]) -> tuple[list[Row], list[Row]]:
    """A leading row that might as well be a source with a bad size stays, to be reported."""
    # Only a header beneath it can show that "Corpus sizes, 2026" is a title.
    leading = next((i for i, row in enumerate(rows) if row.is_source), len(rows))
    count = 0
    for index, row in enumerate(rows[:leading]):
        words = row.cells[0].split()
        if len(row.cells) > 1 and row.sounds_like_heading and not row.has_size:
            count = index + 1  # the header; all above it is title
            break
        is_title = row.sounds_like_heading or (len(words) > 2 and not is_amount(words[-1]))
        if len(row.cells) == 1 and is_title and count == index:
            count += 1
    return rows[:count], rows[count:]


def rejoined(row: Row, two_columns: bool) -> Row:
    """Undo the split of an unquoted 3,067,000, if it can't be three columns."""
    amount = ",".join(row.cells[1:])
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", amount) and (two_columns or ",0" in amount):
        return Row(row.line, [row.cells[0], amount])
    return row


def name_and_size(row: Row, mark: str | None) -> tuple[str, float]:
    if len(row.cells) > 2:
        raise ValueError("there should be two cells, name and size; quote any with a comma inside")
    if len(row.cells) < 2 or not row.cells[0]:
        raise ValueError(
            "it needs a name and a size, parted by a comma, semicolon or tab as in the other rows"
        )
    return row.cells[0], read_amount(row.cells[1], mark)
