"""Deciding once how each column of a streamed text file is read.

A piece alone can mislead: its only level may be "NULL", or its only numbers like 1.234.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import pandas as pd

from logitkit.data.cells import is_gap, is_word, reading_of, shapes_of
from logitkit.data.columns import clean_text
from logitkit.data.fields import EvenRows
from logitkit.data.layout import Layout
from logitkit.data.stored import MISSING, Numbers, Reading, ReadOptions
from logitkit.data.text import stored_rows
from logitkit.rows.threads import in_threads


@dataclass(frozen=True, eq=False)
class Survey:
    parts: Callable[[], Iterator[EvenRows]]
    names: Sequence[str]
    layout: Layout
    options: ReadOptions
    _known: dict[int, Reading] = field(default_factory=dict)

    def readings(self, positions: Sequence[int]) -> dict[int, Reading]:
        """The first piece settles words, booleans and plain numbers; the rest take a pass."""
        if new := [j for j in positions if j not in self._known]:
            columns = stored_rows([next(self.parts())], self.layout).fetch(new)
            found = {j: self._at_first(j, c) for j, c in zip(new, columns, strict=True)}
            self._known.update({j: reading or self._plain for j, reading in found.items()})
            self.reconsider([j for j in new if found[j] is None])
        return {j: self._known[j] for j in positions}

    def reconsider(self, positions: Sequence[int]) -> None:
        """Read the whole of these columns, whatever the first piece showed."""
        open_ = [j for j, reading in self.readings(positions).items() if reading != "text"]
        self._known.update(self._over_all(self._not_plain(open_)))

    def as_text(self, readings: dict[int, Reading]) -> list[int]:
        """The columns that pandas must not take for numbers, even in a piece where it could."""
        usual = self.layout.decimal or "."
        return [
            j
            for j, reading in readings.items()
            if reading == "text" or (reading != "boolean" and (reading.mark or usual) != usual)
        ]

    @property
    def _plain(self) -> Numbers:
        return Numbers(self.layout.decimal)

    def _at_first(self, j: int, column: pd.Series) -> Reading | None:
        if column.dtype.kind in "iuf":
            return self._plain if column.count() else None
        shapes = self._shapes(j, column)
        if any(map(is_word, shapes)):
            return "text"
        reading = reading_of(shapes, self.layout.decimal, self.options)
        is_plain = reading == self._plain and not all(map(is_gap, shapes))
        return reading if reading == "boolean" or is_plain else None

    def _not_plain(self, positions: list[int]) -> list[int]:
        def texts(rows: EvenRows) -> list[int]:
            columns = zip(positions, stored_rows([rows], self.layout).fetch(positions), strict=True)
            return [j for j, column in columns if column.dtype.kind not in "iuf"]

        found: set[int] = set()
        for more in in_threads(texts, self.parts()) if positions else ():
            found.update(more)
            if len(found) == len(positions):
                break
        return sorted(found)

    def _over_all(self, positions: list[int]) -> dict[int, Reading]:
        def of_piece(rows: EvenRows) -> list[set[str]]:
            columns = stored_rows([rows], self.layout, as_text=positions).fetch(positions)
            return [*map(self._shapes, positions, columns)]

        shapes = {j: set[str]() for j in positions}
        for found in in_threads(of_piece, self.parts()) if positions else ():
            for seen, more in zip(shapes.values(), found, strict=True):
                word = next(filter(is_word, more - seen), None)
                seen.update(more if word is None else [word])
        return {j: reading_of(s, self.layout.decimal, self.options) for j, s in shapes.items()}

    def _shapes(self, j: int, column: pd.Series) -> set[str]:
        codes = self.options.missing_in(self.names[j])
        cells = {clean_text(str(cell)) for cell in column.dropna().unique().tolist()}
        return shapes_of(cells.difference(codes, MISSING))
