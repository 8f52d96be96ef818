"""Finding a square of numbers in a file, with whatever names stand above it and beside it."""

import csv
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from podom.reading import source
from podom.reading.numbers import MISSING, looks_like_number
from podom.reading.spelling import TOTALS, Names, loosely, tidy

MAX_STATES = 5000
_SAMPLE = 12  # cells at each end of a row


class Grid(NamedTuple):
    cells: list[list[str]]  # its columns are in the order of its rows
    names: list[str] | None
    row_numbers: list[int]  # as in a spreadsheet
    point_is_decimal: bool


def find_grid(data: bytes, path: str, sheet: str | None) -> Grid:
    with source.read_as_text(path):
        if data.startswith(source.WORKBOOK_STARTS):
            (data, point_is_decimal), separator = _choose_sheet(data, path, sheet), ","
        else:
            separator = max(source.SEPARATORS + " ", key=lambda mark: _score(data, mark))
            point_is_decimal = separator == ","
        rows = {}
        for number, row in enumerate(_split(data, separator), start=1):
            if any(map(str.strip, row)):
                rows[number] = row
            if len(row) > MAX_STATES + 100 or len(rows) > MAX_STATES + 100:
                raise ValueError(
                    f"a table may hold up to {MAX_STATES:,} states; save {path} in Matrix Market format"
                )
    numeric = [number for number, row in rows.items() if _is_numeric(row)]
    if not numeric:
        raise ValueError(f"{path} holds no rows of numbers")
    # A row of the matrix with a word in it must not pass for a title or a note.
    above = [row for number, row in rows.items() if number < numeric[0]]
    numbers = [n for n, row in rows.items() if numeric[0] <= n and (n <= numeric[-1] or _filled(row) > 1)]
    header, body = above[-1] if above else [], [rows[number] for number in numbers]
    return _arranged(header, body, numbers, path)._replace(point_is_decimal=point_is_decimal)


def _split(data: bytes, separator: str) -> list[list[str]]:
    lines = source.text_lines(data)
    return source.split_rows(map(str.strip, lines) if separator == " " else lines, separator)


def _counts(row: list[str]) -> tuple[int, int]:
    """How many of a row's outer cells are numbers, and how many are words."""
    cells = [tidy(cell) for cell in row if cell.strip(" -\u2013")]
    cells = cells if len(cells) <= 2 * _SAMPLE else cells[:_SAMPLE] + cells[-_SAMPLE:]
    kinds = [looks_like_number(cell) or cell.lower() in MISSING for cell in cells]
    return sum(kinds), len(kinds) - sum(kinds)


def _is_numeric(row: list[str]) -> bool:
    numbers, words = _counts(row[: 2 * _SAMPLE])
    numbers, words = (numbers, words) if numbers > 1 else _counts(row)
    return numbers >= max(words, 1)


def _filled(row: list[str]) -> int:
    return sum(map(bool, map(str.strip, row)))


def _score(data: bytes, separator: str) -> int:
    with suppress(csv.Error):  # a wrong separator can make a cell too long
        return sum(
            max(2 * numbers - words, 0) * (numbers >= words)
            for numbers, words in map(_counts, islice(_split(data, separator), 30))
        )
    return 0


def _choose_sheet(data: bytes, path: str, sheet: str | None) -> tuple[bytes, bool]:
    sheets = dict(source.sheets_as_csv(data, path, sheet))
    fitting = [name for name, each in sheets.items() if _score(each.text, ",") > 4]
    if len(fitting) > 1:
        raise ValueError(f"the sheets {fitting} of {path} all hold numbers; choose one with --sheet")
    return max(sheets.values(), key=lambda each: _score(each.text, ","))


def _arranged(header: list[str], body: list[list[str]], numbers: list[int], path: str) -> Grid:
    """Names that are numbers show only in the shape: a row or a column too many, or an empty corner."""
    width = max(map(len, body))
    if len(set(map(len, body[1:]))) > 1 or (len(body[0]) not in (width, width - 1) and len(body) > 1):
        body = [row + [""] * (width - len(row)) for row in body]
    if _is_header(body):
        header, body, numbers = body[0], body[1:], numbers[1:]
    top = [tidy(cell) for cell in header if cell.strip()]
    body = [row + [""] * (width - len(row)) for row in body]
    first, last = 0, width
    while last - first > len(body) and not any(row[first].strip() for row in body):
        first += 1
    while last - first > len(body) + _has_words(body, first) and not any(
        row[last - 1].strip() for row in body
    ):
        last -= 1
    if top and loosely(top[-1]) in TOTALS | {"sum"} and last - first > len(body):
        top, last = top[:-1], last - 1
    size, side = len(body), [tidy(row[first]) for row in body]
    are_laws = all(_total(row) == 1 for row in body[:2])
    has_side = _has_words(body, first) or (last - first == size + 1 and _could_name(side) and not are_laws)
    if last - first - has_side != size:
        lacking = [
            name for name in top[-(last - first - has_side) :] if has_side and not Names(side).find(name)
        ]
        raise ValueError(
            f"the matrix in {path} is not square: rows {numbers[0]} to {numbers[-1]} hold {size:,} rows of "
            f"{last - first - has_side:,} numbers"
            + (f"; {lacking[0]!r} has no row" if 0 < len(lacking) < size else "")
        )
    cells, top = (
        [row[first + has_side : last] for row in body],
        top[-size:] if len(top) in (size, size + 1) else [],
    )
    if has_side and top and (order := _column_order(side, top, path)):
        cells = [[row[column] for column in order] for row in cells]
    return Grid(cells, side if has_side else top or None, numbers, False)


def _has_words(body: list[list[str]], column: int) -> bool:
    return 2 * sum(_counts(row[column : column + 1])[1] for row in body) > len(body)


def _is_header(body: list[list[str]]) -> bool:
    """Whether a first row of numbers names the columns."""
    top = [tidy(cell) for cell in body[0] if cell.strip()]
    names = top[1:] if len(top) == len(body) else top
    if len(body) < 2 or len(names) != len(body) - 1 or not _could_name(names):
        return False
    if len(top) == len(body):  # the corner is filled
        return not looks_like_number(top[0]) and not Names([top[0]]).find(names[0]) and len(names) > 1
    return names == ["0", "1"] or _total(names) != 1


def _could_name(cells: list[str]) -> bool:
    """Distinct, and no row or column of chances."""
    values = list(map(loosely, cells))
    chances = [value for value in values if isinstance(value, Decimal) and 0 <= value <= 1]
    are_chances = len(chances) == len(values) and any(0 < value < 1 for value in chances)
    return (
        all(cells)
        and len(set(values)) == len(values)
        and not are_chances
        and not any(set("/%") & set(cell) for cell in cells)
    )


def _total(cells: list[str]) -> Decimal | int:
    return sum(value for value in map(loosely, cells) if isinstance(value, Decimal))


def _column_order(side: list[str], top: list[str], path: str) -> list[int] | None:
    """Where the column of each row is. Names with nothing in common, such as 1 and V1, go by position."""
    places, names = {name: place for place, name in enumerate(top)}, Names(top)
    found = list(map(names.find, side))
    if side == top or not any(found):
        return None
    for name, match in zip(side, found, strict=True):
        if match is None or found.count(match) > 1:
            raise ValueError(
                f"the row {name!r} of {path} needs one column of that name; the columns are {top[:30]}"
            )
    return [places[str(match)] for match in found]
