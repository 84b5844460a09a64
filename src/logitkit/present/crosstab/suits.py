"""Which analyses suit a table's shape and levels."""

from logitkit.base.errors import LogitkitError
from logitkit.tables.agreement import Weights, rating_scales
from logitkit.tables.cells import is_sparse
from logitkit.tables.risks import oriented
from logitkit.tables.table import Contingency


def is_testable(table: Contingency) -> bool:
    return min(table.size) >= 2


def is_fourfold(table: Contingency) -> bool:
    return table.size == (2, 2)


def is_ordinal(table: Contingency) -> bool:
    return table.row.is_ordered and table.col.is_ordered


def has_trend(table: Contingency, event: object) -> bool:
    """Naming an event asks for the test, even where the order is only the alphabet's."""
    is_long = min(table.size) == 2 < max(table.size)
    return is_long and (is_ordinal(table) or event is not None)


def kappa_weights(table: Contingency) -> tuple[Weights, ...]:
    return ("linear", "quadratic") if is_ordinal(table) and not is_fourfold(table) else ()


def needs_exact_test(table: Contingency) -> bool:
    return is_fourfold(table) or is_sparse(table)


def is_paired(table: Contingency, paired: bool | None) -> bool:
    """Whether both sides rate the same things, as far as their levels can tell.

    Two no/yes variables are more often an exposure and an outcome, and bare counts tell nothing.
    """
    if paired is not None:
        return paired
    row, col = (set(axis.levels) for axis in rating_scales(table))
    is_one_scale = (row <= col or col <= row) and min(len(row), len(col)) > 2
    if table.row.is_numeric and table.col.is_numeric:
        is_one_scale = is_one_scale and row == col
    return is_one_scale and table.row.is_named and table.col.is_named and is_testable(table)


def compared(table: Contingency, event: object, exposed: object) -> Contingency | None:
    """A 2x2 table turned as its ratios are. A choice that the table cannot use is refused."""
    if is_fourfold(table) or exposed is not None:
        return oriented(table, event, exposed, "Choosing the exposed level")
    if event is not None and min(table.size) != 2:
        raise LogitkitError("event needs a variable with two levels, and this table has none.")
    return None
