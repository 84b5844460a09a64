"""Opening Parquet and text files that may not fit in memory, as streams of chunks."""

import glob
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from logitkit.base.errors import LogitkitError
from logitkit.base.files import PathLike
from logitkit.base.words import quote
from logitkit.data.arrow import (
    ArrowFiles,
    has_order,
    open_arrow,
    read_arrow,
    require_pyarrow,
    stored_arrow,
)
from logitkit.data.columns import clean_text
from logitkit.data.decoding import COMPRESSED, count, read_pieces
from logitkit.data.fields import EvenRows
from logitkit.data.files import DataFile, file_kind, open_file, reading
from logitkit.data.grid import column_names
from logitkit.data.layout import find_layout
from logitkit.data.source import Source, from_file
from logitkit.data.stored import ReadOptions, Stored
from logitkit.data.streams import FileStream, StreamedSource
from logitkit.data.survey import Survey
from logitkit.data.text import filled_columns, stored_rows, streamed_rows
from logitkit.rows.budget import memory_budget

CELLS_A_BATCH = 1_500_000
# Text packs to about this share of its size.
PACKED = 0.2


def open_path(path: PathLike, options: ReadOptions, *, stream: bool = False) -> Source:
    """A stream, if the file's kind allows one and it is large or `stream` is set."""
    place = Path(path).expanduser()
    with reading(path):
        # Only a name that is no file's own is a pattern: "d[1].parquet" may be either.
        matches = [] if place.exists() else sorted(glob.glob(os.fspath(place), recursive=True))
        if any(file_kind(Path(match)) != "parquet" for match in matches):
            raise LogitkitError("a pattern can name only Parquet files. Give one file's name")
        kind = "parquet" if matches else file_kind(place)
        if kind == "parquet":
            where = [str(Path(match).resolve()) for match in matches] or place.resolve(strict=True)
            files = open_arrow(where, kind, options)
            if files.n and (stream or matches or 8 * files.n * len(files.keys) > memory_budget()):
                return _parquet(path, files, options)
        size = place.stat().st_size if kind == "text" else 0.0
        size /= PACKED if place.suffix.lower() in COMPRESSED else 1
        if size and (stream or size > memory_budget()):
            return _text(path, size, options)
    if kind != "parquet":
        return from_file(open_file(path, options))
    stored = read_arrow(files)
    options.check_columns(stored.names)
    return from_file(DataFile(path, options, stored))


def _chunk(path: PathLike, options: ReadOptions, stored: Stored, start: int) -> Source:
    source = from_file(DataFile(path, options, stored))
    return replace(source, labels=pd.RangeIndex(start, start + stored.n))


def _parquet(path: PathLike, opened: ArrowFiles, options: ReadOptions) -> StreamedSource:
    files, keys, n, _ = opened

    def chunks(positions: Sequence[int]) -> Iterator[Callable[[], Source]]:
        wanted, start = [keys[j] for j in positions], 0
        with reading(path):
            for piece in _row_groups(files):
                for table in _batches(piece, wanted):
                    yield partial(_from_table, path, options, table, start)
                    start += len(table)

    def remote_chunks(positions: Sequence[int]) -> Iterator[Callable[[], Source]]:
        wanted, start = [keys[j] for j in positions], 0
        for piece in _row_groups(files):
            yield partial(_from_row_group, path, options, piece, wanted, start)
            start += piece.n

    names = tuple(map(clean_text, keys))
    options.check_columns(names)
    inputs = tuple(Path(name).resolve() for name in files.files)
    stream = FileStream(chunks, n, remote_chunks)
    ordered = [has_order(files.schema.field(key)) for key in keys].__getitem__
    return StreamedSource.over(stream, names, inputs=inputs, is_ordered=ordered)


class _RowGroup(NamedTuple):
    file: str
    number: int
    n: int
    constants: dict[str, Any]
    """The columns that the names of folders give, as in year=2020."""


def _row_groups(files: Any) -> Iterator[_RowGroup]:
    from pyarrow import dataset

    for fragment in files.get_fragments():
        constants = dataset.get_partition_keys(fragment.partition_expression)
        for group in fragment.row_groups:
            if group.num_rows:
                yield _RowGroup(fragment.path, group.id, group.num_rows, constants)


def _batches(piece: _RowGroup, wanted: list[str]) -> Iterator[Any]:
    """A dataset's own scanner reads far ahead, and so would hold more than the budget."""
    import pyarrow.parquet

    with pyarrow.parquet.ParquetFile(piece.file, buffer_size=2**20, pre_buffer=False) as file:
        own = [key for key in wanted if key in file.schema_arrow.names]
        if lacking := [key for key in wanted if key not in own and key not in piece.constants]:
            raise LogitkitError(f"{Path(piece.file).name} has no column {quote(lacking[0])}")
        for batch in file.iter_batches(CELLS_A_BATCH // len(wanted) + 1, [piece.number], own):
            columns = [
                batch[key] if key in own else pyarrow.repeat(piece.constants[key], len(batch))
                for key in wanted
            ]
            yield pyarrow.table(batch) if own == wanted else pyarrow.table(columns, wanted)


def _from_row_group(
    path: PathLike, options: ReadOptions, piece: _RowGroup, wanted: list[str], start: int
) -> Source:
    with reading(path):
        table = require_pyarrow().concat_tables(_batches(piece, wanted))
    return _from_table(path, options, table, start)


def _from_table(path: PathLike, options: ReadOptions, table: Any, start: int) -> Source:
    return _chunk(path, options, stored_arrow(table.column_names, len(table), table.select), start)


def _text(path: PathLike, size: float, options: ReadOptions) -> StreamedSource:
    pieces = partial(read_pieces, Path(path).expanduser(), options)
    first = next(pieces())
    layout = find_layout(first.text, options)

    def parts() -> Iterator[EvenRows]:
        return (rows for rows, _ in streamed_rows(pieces, layout))

    kept = filled_columns((stored_rows([rows], layout) for rows in parts()), layout)
    survey = Survey(parts, column_names(layout.header), layout, options)
    names = tuple(survey.names[j] for j in kept)
    options.check_columns(names)

    def chunks(positions: Sequence[int]) -> Iterator[Callable[[], Source]]:
        with reading(path):
            found = survey.readings([kept[j] for j in positions])
            readings, as_text = {j: found[kept[j]] for j in positions}, survey.as_text(found)

            def parse(rows: EvenRows, notes: tuple[str, ...], start: int) -> Source:
                stored = stored_rows([rows], layout, notes, as_text).only(kept)
                return _chunk(path, options, replace(stored, readings=readings), start)

            start = 0
            for rows, notes in streamed_rows(pieces, layout):
                yield partial(parse, rows, notes, start)
                start += rows.n

    def reconsider(positions: Sequence[int]) -> None:
        with reading(path):
            survey.reconsider([kept[j] for j in positions])

    rough_n = size * count(first.text, b"\n") / len(first.text)
    stream = FileStream(chunks, rough_n, reconsider=reconsider)
    assumed, inputs = (*first.notes, *layout.notes), (Path(path).expanduser().resolve(),)
    return StreamedSource.over(stream, names, assumed=assumed, inputs=inputs)
