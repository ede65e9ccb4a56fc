"""Read a table of names and sizes, as people and spreadsheets write it."""

import re
import unicodedata
import warnings
from collections.abc import Mapping
from os import PathLike

from .. import checks
from ..models.text_file import read_text
from .amounts import decimal_mark, read_amount
from .rows import Row, count_headings, find_separator, name_first, split

MAX_CHARACTERS, MAX_ROWS, MAX_LINE = 1_000_000, 10_000, 500


def read_sizes(path: str | PathLike[str], encoding: str | None = None) -> dict[str, float]:
    """{name: size} from a file with a name and a size on each row."""
    sizes, title = parse_sizes(read_text(path, encoding))
    if title:
        warnings.warn(f"{title!r} has no size, so it was taken as a title.", stacklevel=2)
    return sizes


def format_sizes(sizes: Mapping[str, float]) -> str:
    def quoted(name: str) -> str:
        return '"' + name.replace('"', '""') + '"' if re.search('[,，;\t"]', name) else name

    return "\n".join(f"{quoted(str(name))}, {size:.15g}" for name, size in sizes.items())


def parse_sizes(text: str) -> tuple[dict[str, float], str]:
    """The sizes, and any title that has no header under it and so might be a source."""
    checks.whole("The table's length in characters", len(text), 0, MAX_CHARACTERS)
    lines = text.splitlines()
    for number, line in enumerate(lines, 1):
        checks.whole(f"Line {number}'s length", len(line), 0, MAX_LINE)
    separator = find_separator(lines)
    rows = name_first(split(lines, separator))
    count = count_headings(rows)
    headings, rows = rows[:count], rows[count:]
    if not rows:
        raise ValueError("There are no sizes. Give a name and a size a row, as in  English, 54k")
    checks.whole("The number of rows", len(rows), 1, MAX_ROWS)
    has_header = bool(headings) and headings[-1].is_header
    two_columns = has_header and len(headings[-1].cells) == 2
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
    return sizes, "" if has_header else " ".join(row.cells[0] for row in headings)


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
