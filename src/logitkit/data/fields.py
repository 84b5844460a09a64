"""Making sure that each row of delimited text has one field a column.

pandas pads a short row in silence, and checks no row's width when asked for some of the columns.
"""

import csv
import io
import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from logitkit.base.arrays import Array, Integers, Mask
from logitkit.base.errors import LogitkitError
from logitkit.base.words import plural
from logitkit.data.decoding import Piece
from logitkit.data.layout import Layout, open_quote, records

LINE_END, QUOTE, SPACE = b'\n" '
# With the bytes of the no-break and the ideographic space.
_PADDING = ' \t\v\f"\u00a0\u3000'.encode()


class EvenRows(NamedTuple):
    """Rows that are not empty, and that have one field a column."""

    text: bytes
    n: int
    is_padded: bool
    """Whether a field starts with a space."""
    short: tuple[tuple[int, int], ...] = ()
    """The line and the number of fields of each row that had to be filled out."""
    ends_empty: bool = False
    """Whether a row that was rewritten had an empty last field."""


def even_rows(piece: Piece, layout: Layout) -> EvenRows:
    return _already_even(piece.text, layout) or _rewritten(piece, layout)


def short_rows(every: Iterable[tuple[Piece, EvenRows]], layout: Layout) -> list[str]:
    """A note on a file that has rows that end early, or a refusal if they may have slipped."""
    short, ends_empty = list[tuple[int, int]](), False
    for piece, rows in every:
        short = [*short, *rows.short][:2]
        ends_empty = ends_empty or (rows if rows.short else _rewritten(piece, layout)).ends_empty
        if short and ends_empty:
            break
    # Some programs leave out the empty fields at the end of a row, but then in every row.
    if len(short) == 1 or ends_empty:
        raise _wrong_width(*short[0], layout)
    return ["Some rows ended early, so their last values were taken as missing."]


def starts_with(text: bytes, layout: Layout, *ranges: bytes) -> bool:
    """Whether some field may start with a character from each range in turn, as b"09"."""
    codes = np.frombuffer(b"\n" + text + b"\n" * len(ranges), np.uint8)
    found = _is_in(codes[: len(text)], f'\n" {layout.delimiter}'.encode())
    for i, (low, high) in enumerate(ranges, 1):
        found &= codes[i : i + len(text)] - low <= high - low
    return bool(found.any())


def _already_even(text: bytes, layout: Layout) -> EvenRows | None:
    """The rows as they are, if that is plain to see. Threads can share this: it is all NumPy."""
    codes, mark, width = np.frombuffer(text, np.uint8), ord(layout.delimiter), len(layout.header)
    is_mark, ends = _packed(codes == mark, len(codes)), np.flatnonzero(codes == LINE_END)
    is_padded = b" " in text and bool(
        (is_mark & _packed(codes[1:] == SPACE, len(codes))).any()
        or (_after(codes, ends) == SPACE).any()
    )
    if (is_padded and mark == SPACE) or _has_empty_row(text, codes, ends, mark):
        return None
    marks = _counts_before(is_mark, ends)
    if b'"' in text:
        quotes = np.flatnonzero(codes == QUOTE)
        if len(quotes) % 2:
            return None
        opens, closes = quotes[::2], quotes[1::2]
        inside = np.diff(_counts_before(is_mark, quotes))[::2]
        pairs, is_inside = np.divmod(np.searchsorted(quotes, ends), 2)
        if inside.any() or is_inside.any():
            beside = np.concatenate([codes[opens - 1], codes[closes + 1]])
            # A field that holds a whole row is more likely a quote that was left open.
            has_row = (inside[pairs[is_inside == 1]] >= width - 1).any()
            if has_row or not _is_in(beside, bytes([mark, QUOTE, LINE_END])).all():
                return None
            marks = (marks - np.append(0, inside.cumsum())[pairs])[is_inside == 0]
    is_even = np.array_equal(marks, (width - 1) * np.arange(1, len(marks) + 1))
    return EvenRows(text, len(marks), is_padded) if is_even else None


def _packed(mask: Mask, length: int) -> Array:
    """As bits, 64 to a word."""
    words, bits = np.zeros(length // 64 + 1, "<u8"), np.packbits(mask, bitorder="little")
    words.view(np.uint8)[: len(bits)] = bits
    return words


def _counts_before(words: Array, positions: Integers) -> Integers:
    """How many bits are set before each position."""
    word, bit = positions >> 6, (positions & 63).astype(np.uint64)
    return np.bitwise_count(words).cumsum(dtype=int)[word] - np.bitwise_count(words[word] >> bit)


def _after(codes: Array, ends: Integers, step: int = 1) -> Array:
    """A byte near the start of each line."""
    return codes.take(ends + step, mode="wrap")


def _is_in(codes: Array, characters: bytes) -> Mask:
    found = codes == characters[0]
    for character in characters[1:]:
        found |= codes == character
    return found


def _has_empty_row(text: bytes, codes: Array, ends: Integers, mark: int) -> bool:
    blank = bytes([mark]) + _PADDING
    is_blank = np.zeros(256, dtype=bool)
    is_blank[[*blank, LINE_END]] = True
    first, second = _after(codes, ends), _after(codes, ends, 2)
    if not ((first == LINE_END) | (is_blank[first] & is_blank[second])).any():
        return False
    return bool(re.search(rb"\n[%b]*\n" % re.escape(blank), b"\n" + text))


def _rewritten(piece: Piece, layout: Layout) -> EvenRows:
    """Row by row. One with too many values is refused."""
    width, short, ends_empty, n = len(layout.header), [], False, 0
    out = io.StringIO()
    writer = csv.writer(out, delimiter=layout.delimiter, lineterminator="\n")
    lines, done = piece.text.splitlines(), 0
    for number, row in records(lines, layout.delimiter):
        first, done = done, number
        if number - first > 1 and all(_is_a_row(x, layout) for x in lines[first : first + 2]):
            raise open_quote(piece.lines_above + first + 1)
        if not any(row):
            continue
        if any(row[width:]):
            raise _wrong_width(piece.lines_above + number, len(row), layout)
        if any(layout.header[len(row) :]):
            short.append((piece.lines_above + number, len(row)))
        ends_empty |= len(row) == width and not row[-1]
        cells = [*row[:width], *[""] * (width - len(row))]
        writer.writerow(cells)
        n += 1
    return EvenRows(out.getvalue().encode(), n, False, tuple(short), ends_empty)


def _is_a_row(line: bytes, layout: Layout) -> bool:
    """Whether a line inside quotes would be a whole row without them."""
    return re.sub(rb'"[^"]*"', b"", line).count(layout.delimiter.encode()) == len(layout.header) - 1


def _wrong_width(line: int, fields: int, layout: Layout) -> LogitkitError:
    width = len(layout.header)
    remedy = (
        "Put quotes around a value that holds the separator"
        if fields > width
        else "Complete or delete that line"
    )
    return LogitkitError(
        f"line {line:,} has {plural(fields, 'field')}, but there are "
        f"{plural(width, 'column name')}. {remedy}, or give skip= if the names are on another line"
    )
