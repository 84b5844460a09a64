"""How delimited text is laid out, as its first and last lines show."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from logitkit.base.errors import LogitkitError
from logitkit.base.words import plural
from logitkit.data.grid import HEAD_ROWS, TAIL_ROWS, Grid, Row
from logitkit.data.stored import Mark, ReadOptions

DELIMITERS = ",;\t|"
_QUOTED = re.compile(r'"[^"]*"')


@dataclass(frozen=True)
class Layout:
    delimiter: str
    header: tuple[str, ...]
    """One name, perhaps empty, for each field."""
    start: int
    """The byte at which the rows of data start."""
    decimal: Mark | None
    notes: tuple[str, ...]
    grid: Grid
    unseen: tuple[int, ...]
    """The columns with no name, and no value in the first rows."""
    keep_codes: bool


def find_layout(text: bytes, options: ReadOptions) -> Layout:
    """Of UTF-8 text whose lines end in a line feed."""
    options.allow("a text file", "skip", "decimal", "encoding")
    stream = io.BytesIO(text)
    skipped = sum(map(len, islice(stream, min(options.skip or 0, len(text)))))
    lines = list(islice(stream, HEAD_ROWS))
    if options.skip and not lines:
        raise LogitkitError(f"it has no more than {plural(options.skip, 'line')}. Lower skip")
    delimiter = _delimiter([line.decode() for line in lines])
    head = list(records(lines, delimiter))
    grid = Grid([row for _, row in head])
    header = grid.header(is_first=options.skip is not None)
    first = grid.first_data(header)
    start = skipped + sum(map(len, lines[: head[first - 1][0]]))
    decimal = options.decimal or grid.decimal(first)
    notes = grid.notes(header, first)
    if decimal == "," and options.decimal is None:
        notes.append("Read commas in numbers as decimal marks.")
    is_quoted, rows = text.startswith(b'"', start), grid.rows[first:]
    names = _header(grid.rows[header], rows, is_quoted or delimiter != ",")
    unnamed = (j for j, name in enumerate(names) if not name)
    unseen = tuple(j for j in unnamed if not any(any(row[j : j + 1]) for row in rows))
    return Layout(delimiter, names, start, decimal, tuple(notes), grid, unseen, options.keep_codes)


def _delimiter(lines: Sequence[str]) -> str:
    if lines and (declared := re.fullmatch(r'"?sep=([,;\t|])"?\s*', lines[0])):
        return declared[1]
    bare = [_QUOTED.sub("x", line) if '"' in line else line for line in lines if not line.isspace()]
    counts = {mark: len([line for line in bare if mark in line]) for mark in DELIMITERS}
    most = max(counts.values())
    if 4 * most <= len(bare):
        widths = {len(line.split()) for line in bare[len(bare) // 2 :]}
        if len(widths) == 1 and widths != {1}:
            return " "
    likely = [mark for mark in DELIMITERS if 2 * counts[mark] > most] or [","]
    if len(likely) == 1:
        return likely[0]
    import clevercsv

    dialect = clevercsv.Detector().detect("".join(lines[:50])[:50_000], delimiters=likely)
    return dialect.delimiter if dialect and dialect.delimiter else likely[-1]


def records(lines: Iterable[bytes], delimiter: str) -> Iterator[tuple[int, Row]]:
    """Each record's trimmed fields, after the number of lines read so far."""
    texts = (line.decode().strip(" \n") + "\n" for line in lines)
    reader = csv.reader(texts, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            yield reader.line_num, [*map(str.strip, row)]
    except csv.Error:
        raise open_quote() from None


def open_quote(line: int | None = None) -> LogitkitError:
    where = "a field" if line is None else f"line {line:,}"
    return LogitkitError(f'{where} opens a quote (") that it does not close. Close or remove it')


def last_rows(text: bytes, delimiter: str) -> tuple[list[int], list[Row]]:
    """The last rows that take one line each, and where each starts and the last ends."""
    starts, rows = [len(text)], list[Row]()
    while len(rows) < TAIL_ROWS and (end := starts[0]):
        start = text.rfind(b"\n", 0, end - 1) + 1
        # A line with an odd number of quotes may end a field that began on an earlier one.
        if text.count(b'"', start, end) % 2:
            break
        starts.insert(0, start)
        rows.insert(0, next(records([text[start:end]], delimiter))[1])
        if any(rows[0][1:]):
            break
    return starts, rows


def _header(names: Row, rows: Sequence[Row], may_have_row_names: bool) -> tuple[str, ...]:
    rows = [row for row in rows if any(row[1:])]
    if not rows:
        return tuple(names)
    width = Counter(map(len, rows)).most_common(1)[0][0]
    if width < len(names) and not any(names[width:]):
        return tuple(names[:width])
    if width > len(names) and not any(any(row[len(names) :]) for row in rows):
        return (*names, *[""] * (width - len(names)))
    if width == len(names) + 1 and may_have_row_names and len({r[0] for r in rows}) == len(rows):
        # R's write.table gives the column of row names no field in the header.
        return ("", *names)
    return tuple(names)
