"""The sections that show a table's cells."""

import numpy as np

from logitkit.base.arrays import Matrix
from logitkit.base.words import join, label, plural
from logitkit.present.document import (
    Column,
    Format,
    Note,
    Section,
    Table,
    known,
    names_column,
    section,
)
from logitkit.present.numbers import count, fixed, percent
from logitkit.tables import cells
from logitkit.tables.table import Contingency

# More rows or columns than these make a table that no one reads.
MOST_ROWS, MOST_COLUMNS, MOST_STRATA = 100, 30, 20


def overview(table: Contingency) -> Section:
    gaps = join(f"{name} in {number:,}" for name, number in table.gaps.items())
    facts = {
        "Used": plural(table.n, "observation"),
        "Left out": gaps and f"{plural(table.n_dropped, 'row')} with missing values: {gaps}",
        "Strata": table.strata and f"{table.strata.name}, {plural(len(table.strata), 'level')}",
    }
    return section("", known(facts), *map(Note, table.notes))


def fits_a_page(table: Contingency) -> bool:
    return len(table.row) <= MOST_ROWS and len(table.col) <= MOST_COLUMNS


def count_section(table: Contingency, title: str) -> Section:
    if not fits_a_page(table):
        size = f"{len(table.row):,} rows and {len(table.col):,} columns"
        return section(title, Note(f"With {size}, there are too many to show. See counts."))
    observed = np.vstack([table.observed, table.observed.sum(axis=0)])
    totals = observed.sum(axis=1)
    columns = [names_column((*table.row.levels, "Total"), table.row.name)]
    for level, numbers in zip(table.col.levels, observed.T, strict=True):
        shares = [
            f"({percent(s)})" if np.isfinite(s) else "" for s in cells.quotient(numbers, totals)
        ]
        # Figure spaces are as wide as digits, which lines the counts up in every format.
        padded = (share.rjust(max(map(len, shares)), "\u2007") for share in shares)
        texts = tuple(f"{count(n)} {share}" for n, share in zip(numbers, padded, strict=True))
        columns.append(Column(label(level), texts))
    columns.append(Column("Total", tuple(map(count, totals))))
    return section(
        title, Table(tuple(columns), f"Columns: {table.col.name}. Percents are of the row.")
    )


def strata_count_section(table: Contingency) -> Section:
    strata = table.strata
    if strata is None or len(strata) > MOST_STRATA or not fits_a_page(table):
        return section("")
    names = [(h, i) for h in strata.levels for i in table.row.levels]
    stub = names_column(names, f"{strata.name}: {table.row.name}")
    body = _columns(table, table.layers.reshape(len(names), -1), count)
    return section("Counts by stratum", Table((stub, *body), f"Columns: {table.col.name}."))


def residual_table(table: Contingency) -> Table | None:
    caption = "Adjusted residuals. Under independence, about 1 in 20 lies beyond ±2."
    return _grid(table, cells.adjusted_residuals(table.observed), caption)


def expected_section(table: Contingency, title: str) -> Section:
    return section(
        title,
        _grid(table, cells.under_independence(table.observed), "Expected counts."),
        _grid(table, cells.cell_chisq(table).to_numpy(), "Parts of Pearson's chi-square."),
        _grid(table, cells.percents(table, "column").to_numpy(), "Percents of the column."),
        _grid(table, cells.percents(table, "total").to_numpy(), "Percents of the total."),
    )


def _grid(table: Contingency, values: Matrix, caption: str) -> Table | None:
    if not fits_a_page(table):
        return None
    stub = names_column(table.row.levels, table.row.name)
    return Table((stub, *_columns(table, values, fixed)), caption)


def _columns(table: Contingency, values: Matrix, form: Format) -> list[Column]:
    pairs = zip(table.col.levels, values.T, strict=True)
    return [Column(label(level), tuple(map(form, numbers))) for level, numbers in pairs]
