"""Rows that are held in memory."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain, pairwise
from typing import Any, Generic, TypeAlias

from logitkit.rows.protocol import Chunk, Result, Rows, add
from logitkit.rows.threads import in_threads, while_wanted

# About 3 MB of numbers, so that a block is still in cache for its second use.
CELLS_A_BLOCK = 400_000
# With fewer rows, threads queue for the GIL; with more, the per-row vectors leave the cache.
FEWEST_ROWS, MOST_ROWS = 4096, 32_768
MOST_CELLS = 8_000_000
# Blocks are dealt out in this many runs whatever the number of threads, so sums never vary.
RUNS = 8
# A run ends soon enough for Ctrl-C to be prompt.
LONGEST_RUN = 32


Step: TypeAlias = tuple[Callable[..., Any], tuple[Any, ...]]


def through(steps: tuple[Step, ...], chunk: Any) -> Any:
    for step, args in steps:
        chunk = step(chunk, *args)
    return chunk


def block_slices(n: int, n_numbers: int, width: int = 0) -> list[slice]:
    """Cut n rows, of so many numbers each, into blocks of about equal size.

    Each block yields a matrix of `width` squared, so where a factor makes that large, they grow.
    """
    n_numbers = max(n_numbers, 1)
    size = min(max(CELLS_A_BLOCK // n_numbers, FEWEST_ROWS), MOST_ROWS)
    size = max(size, min(width**2 // 8, MOST_CELLS // n_numbers))
    count = max(round(n / size), 1)
    # An odd block among a few would leave one of two cores idle.
    return _even_slices(n, count + count % 2 if 1 < count < RUNS else count)


def _even_slices(n: int, count: int) -> list[slice]:
    return [slice(a, b) for a, b in pairwise(i * n // count for i in range(count + 1))]


@dataclass(frozen=True, eq=False)
class MemoryRows(Generic[Chunk]):
    chunks: Sequence[Any]
    n: int
    steps: tuple[Step, ...] = ()

    def each(self, kernel: Callable[..., Result], *args: Any) -> list[Result]:
        if len(self.chunks) == 1:
            return [kernel(through(self.steps, self.chunks[0]), *args)]
        return list(chain.from_iterable(self._by_run(list, kernel, args)))

    def sum(self, kernel: Callable[..., Result], *args: Any) -> Result:
        if len(self.chunks) == 1:
            return kernel(through(self.steps, self.chunks[0]), *args)
        return _total(self._by_run(_total, kernel, args))

    def map(self, kernel: Callable[..., Result], *args: Any) -> Rows[Result]:
        return type(self)(self.chunks, self.n, (*self.steps, (kernel, args)))  # type: ignore[return-value]

    def cache(self) -> Rows[Chunk]:
        return MemoryRows(self.each(lambda chunk: chunk), self.n) if self.steps else self

    def _by_run(
        self, merge: Callable[[Any], Any], kernel: Callable[..., Any], args: tuple[Any, ...]
    ) -> Iterator[Any]:
        def work(run: slice) -> Any:
            chunks = while_wanted(self.chunks[run])
            return merge(kernel(through(self.steps, chunk), *args) for chunk in chunks)

        count = len(self.chunks)
        runs = _even_slices(count, max(min(count, RUNS), count // LONGEST_RUN))
        return map(work, runs) if len(runs) == 1 or self.n < FEWEST_ROWS else in_threads(work, runs)


def _total(results: Iterator[Result]) -> Result:
    return reduce(add, results)
