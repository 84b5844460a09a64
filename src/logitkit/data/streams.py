"""Data that come a chunk at a time: large files, and Dask tables."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from operator import attrgetter, itemgetter
from typing import Any, Protocol, TypeAlias

import pandas as pd

from logitkit.data.cells import MisreadColumn, distinct_notes
from logitkit.data.joining import join_frames
from logitkit.data.source import Source, from_pandas
from logitkit.rows.budget import memory_budget, too_large
from logitkit.rows.cluster import ClusterShelf, compute, on_each, persist
from logitkit.rows.disk import DiskShelf
from logitkit.rows.frame import Frame
from logitkit.rows.protocol import Result
from logitkit.rows.shelf import Shelf
from logitkit.rows.threads import in_threads

Reader: TypeAlias = Callable[[Source], tuple[list[Frame], Result]]
"""Gives the frames of a chunk that are to be kept, and a small account of it."""
Gather: TypeAlias = Callable[[Iterator[Any]], Any]
"""Puts together the results of all chunks. It may be called again, to start afresh."""


class Stream(Protocol):
    """`positions` are those of the columns that `work` will ask each chunk for."""

    @property
    def rough_n(self) -> float:
        """About how many rows there are; inf for rows that must stay where they are."""

    def apply(
        self, positions: Sequence[int], work: Callable[[Source], Any], gather: Gather = list
    ) -> Any: ...

    def keep(
        self, positions: Sequence[int], work: Reader[Result]
    ) -> tuple[Shelf, list[Result]]: ...


@dataclass(frozen=True, eq=False)
class FileStream:
    chunks: Callable[[Sequence[int]], Iterator[Callable[[], Source]]]
    """Each chunk is parsed when called, so that threads can share that work."""
    rough_n: float
    remote_chunks: Callable[[Sequence[int]], Iterator[Callable[[], Source]]] | None = None
    """The same rows, as chunks that hold no data and read their own wherever they are called."""
    reconsider: Callable[[Sequence[int]], None] = lambda positions: None
    """Settles how these columns of a text file are read, by looking at every row."""

    def apply(
        self, positions: Sequence[int], work: Callable[[Source], Any], gather: Gather = list
    ) -> Any:
        def one_pass() -> Any:
            return gather(in_threads(lambda chunk: work(chunk()), self.chunks(positions)))

        with suppress(MisreadColumn):
            return one_pass()
        self.reconsider(positions)
        return one_pass()

    def keep(self, positions: Sequence[int], work: Reader[Result]) -> tuple[Shelf, list[Result]]:
        return self.apply(positions, work, _shelved)


def _shelved(read: Iterator[tuple[list[Frame], Result]]) -> tuple[Shelf, list[Result]]:
    accounts = []

    def frames() -> Iterator[Frame]:
        for kept, account in read:
            accounts.append(account)
            yield from kept

    return DiskShelf.of(frames()), accounts


@dataclass(frozen=True, eq=False)
class DaskStream:
    partitions: Callable[[Sequence[int]], list[Any]]
    """Delayed sources."""
    rough_n: float = float("inf")

    @classmethod
    def of_table(cls, table: Any) -> "DaskStream":
        def partitions(positions: Sequence[int]) -> list[Any]:
            columns = table[[table.columns[j] for j in positions]]
            return on_each(partial(from_pandas, copy=False), columns.to_delayed())

        return cls(partitions)

    @classmethod
    def of_file(cls, stream: FileStream) -> "DaskStream":
        """Text has no remote chunks: it is cut here, and its pieces are sent to the workers."""
        from distributed import get_client

        def partitions(positions: Sequence[int]) -> list[Any]:
            if stream.remote_chunks is not None:
                return on_each(_call, [*map(_Opaque, stream.remote_chunks(positions))])
            pieces = (_Opaque(chunk) for chunk in stream.chunks(positions))
            return on_each(_call, [get_client().scatter(piece, hash=False) for piece in pieces])

        return cls(partitions)

    def apply(
        self, positions: Sequence[int], work: Callable[[Source], Any], gather: Gather = list
    ) -> Any:
        return gather(iter(compute(self._tasks(positions, work))))

    def keep(self, positions: Sequence[int], work: Reader[Result]) -> tuple[Shelf, list[Result]]:
        read = persist(self._tasks(positions, work))
        sizes, accounts = zip(*compute(on_each(_account, read)), strict=True)
        used = [(task, frames) for task, frames in zip(read, sizes, strict=True) if frames]
        partitions = persist(on_each(itemgetter(0), [task for task, _ in used]))
        shelf = ClusterShelf(partitions, [sum(n) for _, n in used], sum(len(n) for _, n in used))
        return shelf, list(accounts)

    def _tasks(self, positions: Sequence[int], work: Callable[[Source], Any]) -> list[Any]:
        return on_each(work, self.partitions(positions))


@dataclass(frozen=True, eq=False)
class Filtered:
    """Another stream, with each chunk narrowed by a function that reads some columns."""

    stream: Stream
    positions: Sequence[int]
    narrow: Callable[[Source], Source]
    rough_n: float

    def apply(
        self, positions: Sequence[int], work: Callable[[Source], Any], gather: Gather = list
    ) -> Any:
        return self.stream.apply(self._with(positions), partial(_after, self.narrow, work), gather)

    def keep(self, positions: Sequence[int], work: Reader[Result]) -> tuple[Shelf, list[Result]]:
        return self.stream.keep(self._with(positions), partial(_after, self.narrow, work))

    def _with(self, positions: Sequence[int]) -> list[int]:
        return sorted({*positions, *self.positions})


@dataclass(frozen=True, eq=False)
class StreamedSource(Source):
    """Its columns are put together in memory only if they fit. Until then `n` is not known."""

    stream: Stream = field(kw_only=True)
    _seen: dict[str, Any] = field(default_factory=dict, init=False)

    @classmethod
    def over(cls, stream: Stream, names: tuple[str, ...], **others: Any) -> "StreamedSource":
        return cls(names, 0, _unreadable, stream=stream, **others)

    @property
    def notes(self) -> tuple[str, ...]:
        return distinct_notes([*self.assumed, *self._seen.get("notes", ())])

    @property
    def index(self) -> pd.Index:
        if "index" not in self._seen:
            self.frame(self.names[:1])
        return self._seen["index"]

    def positions(self, names: Iterable[str]) -> list[int]:
        return sorted({self.position(name) for name in names})

    def fits(self, names: Iterable[str]) -> bool:
        return _fits(len(self.positions(names)), self.stream.rough_n)

    def frame(self, names: Iterable[str]) -> Frame:
        names, n = list(names), self.stream.rough_n
        if n == float("inf"):
            n = sum(self.stream.apply(self.positions(self.names[:1]), attrgetter("n")))
        if not _fits(len(names), n):
            raise too_large()
        read = self.stream.apply(self.positions(names or self.names[:1]), partial(_whole, names))
        frames, indexes, notes = zip(*read, strict=True)
        index = indexes[0].append(list(indexes[1:]))
        # A Dask index may start again in each partition.
        self._seen["index"] = index if index.is_unique else pd.RangeIndex(len(index))
        self.note(notes)
        return join_frames(frames)

    def note(self, by_chunk: Iterable[tuple[str, ...]]) -> None:
        """Take over what was assumed of the chunks' columns."""
        self._seen["notes"] = (*self.notes, *(note for notes in by_chunk for note in notes))

    def narrowed(self, stream: Stream, note: str) -> "StreamedSource":
        return replace(self, stream=stream, assumed=(*self.notes, note))


class _Opaque:
    """Dask looks inside what it is given for tasks, but not inside this."""

    def __init__(self, chunk: Callable[[], Source]) -> None:
        self.chunk = chunk


def _call(wrapped: _Opaque) -> Source:
    return wrapped.chunk()


def _fits(n_columns: int, n: float) -> bool:
    return 8 * max(n_columns, 1) * n <= memory_budget()


def _unreadable(position: int) -> Any:
    raise too_large()


def _after(first: Callable[[Any], Source], work: Callable[[Source], Result], chunk: Any) -> Result:
    return work(first(chunk))


def _account(read: tuple[list[Frame], Result]) -> tuple[list[int], Result]:
    return [frame.n for frame in read[0]], read[1]


def _whole(names: list[str], chunk: Source) -> tuple[Frame, pd.Index, tuple[str, ...]]:
    return chunk.frame(names), chunk.index, chunk.notes
