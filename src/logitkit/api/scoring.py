"""A model's predictions beside the rows of a file, a chunk at a time."""

import os
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from logitkit.api.load import load
from logitkit.api.where import rows_where
from logitkit.base.errors import LogitkitError
from logitkit.base.files import PathLike
from logitkit.base.progress import progress
from logitkit.base.words import kind_of, label, quote
from logitkit.data.cells import distinct_notes
from logitkit.data.source import Source
from logitkit.data.stored import Mark, ReadOptions
from logitkit.data.streams import FileStream, Filtered, StreamedSource
from logitkit.estimate.conditional import ConditionalModel
from logitkit.present.spreadsheet import check_table_output, write_csv, write_tables


@dataclass
class Scored:
    """What `predict_file` wrote."""

    n: int = 0
    n_unknown: int = 0
    """The rows without a prediction: a value is missing, or the model does not determine it."""
    notes: tuple[str, ...] = ()
    """What was assumed in reading the file."""


def predict_file(
    model: Any,
    path: PathLike,
    out: PathLike | None,
    *,
    where: str | None = None,
    level: float = 0.95,
    sheet: str | int | None = None,
    skip: int | None = None,
    missing: Any = None,
    decimal: Mark | None = None,
    encoding: str | None = None,
) -> Scored:
    """Write the rows of a file with the columns of `predict`. It need not fit in memory.

    Args:
        model: A fit, or the path of a saved one.
        path: The rows. `sheet`, `skip`, `missing`, `decimal` and `encoding` are as in `lk.read`.
        out: A .csv or .parquet file. With None, CSV is printed.
        where: Keep only the rows that meet a condition, such as "age >= 18".
        level: The confidence level of a binary model's limits.
    """
    is_saved = isinstance(model, str | os.PathLike)
    fit = load(model) if is_saved else model
    if isinstance(fit, ConditionalModel):
        raise LogitkitError(
            "A conditional model cannot predict, since the sets' own intercepts are not "
            "estimated. Use lk.load() for its estimates."
        )
    if not hasattr(fit, "predict") or not hasattr(fit, "inputs"):
        raise LogitkitError(
            f"model cannot be {kind_of(fit)}. Give a fit that predicts, or its saved file."
        )
    if not isinstance(path, str | os.PathLike):
        raise LogitkitError("path must name a file. For a table, use fit.predict(table).")
    options = ReadOptions(sheet, skip, missing, decimal, encoding, keep_codes=True)
    source = rows_where(path, where, options)
    inputs = (*source.inputs, *((os.path.expanduser(model),) if is_saved else fit.inputs))
    if out is not None:
        check_table_output(out, inputs)
    scored = Scored()

    def tables() -> Iterator[pd.DataFrame]:
        with progress("Predicting") if out is not None else nullcontext():
            for table, n_unknown, notes in _score_all(fit, source, level):
                scored.notes = distinct_notes([*source.notes, *scored.notes, *notes])
                scored.n += len(table)
                scored.n_unknown += n_unknown
                yield table
        if where is not None and not scored.n:
            raise LogitkitError(f"No row meets {quote(where)}. Loosen the condition.")

    if out is None:
        write_csv(tables(), sys.stdout)
    else:
        write_tables(tables(), out, inputs)
    return scored


_Chunk = tuple[pd.DataFrame, int, tuple[str, ...]]


def _score_all(fit: Any, source: Source, level: float) -> Iterator[_Chunk]:
    if not isinstance(source, StreamedSource):
        return iter([_score(fit, source, 0, level)])
    # A chunk is narrowed here, where the label of its first row is still known.
    stream = source.stream
    narrow = stream.narrow if isinstance(stream, Filtered) else None

    def work(chunk: Source) -> _Chunk:
        start = chunk.index[0] if chunk.n else 0
        return _score(fit, chunk if narrow is None else narrow(chunk), start, level)

    whole = stream.stream if isinstance(stream, Filtered) else stream
    if isinstance(whole, FileStream):
        # Rows that are written cannot be read again when codes such as 410 turn out to be text.
        factors = [p for p in fit.spec.predictors.values() if p.levels is not None]
        whole.reconsider(source.positions(name for p in factors for name in p.expression.columns))
    chunks: Iterator[_Chunk] = whole.apply(range(len(source.names)), work, iter)
    return chunks


def _score(fit: Any, source: Source, start: int, level: float) -> _Chunk:
    assert source.file is not None
    source.file.load(range(len(source.names)))
    if hasattr(fit, "levels"):
        predicted = fit.predict(source).rename(columns=lambda name: f"p_{label(name)}")
    else:
        predicted = fit.predict(source, level=level)
    rows = source.file.table().take(source.index - start).set_axis(predicted.index)
    columns = [
        *(_as_written(column) for _, column in rows.items()),
        *(c for _, c in predicted.items()),
    ]
    table = pd.concat(columns, axis=1, ignore_index=True)
    # Where names clash, the predictions keep theirs.
    names = _distinct([*predicted.columns, *rows.columns])
    table.columns = [*names[predicted.shape[1] :], *names[: predicted.shape[1]]]
    return table, int(predicted.isna().all(axis=1).sum()), source.notes


def _as_written(column: pd.Series) -> pd.Series:
    """Whole numbers stay whole beside a gap."""
    if column.dtype != np.float64 or not column.hasnans:
        return column
    known = column.dropna()
    return (
        column.astype("Int64")
        if ((known.abs() < 2**53) & (known.round() == known)).all()
        else column
    )


def _distinct(names: list[str]) -> list[str]:
    taken: dict[str, None] = {}
    for name in names:
        while name in taken:
            name += "_input"
        taken[name] = None
    return list(taken)
