"""Choosing rows by a condition written as text."""

from logitkit.base.errors import LogitkitError
from logitkit.base.words import kind_of
from logitkit.data.source import Data, Source, open_source
from logitkit.data.stored import ReadOptions
from logitkit.design.filtering import filter_rows


def rows_where(data: Data, condition: str | None, options: ReadOptions | None = None) -> Source:
    """The data's rows that meet the condition, as `data` for any function."""
    if not isinstance(condition, str | None):
        raise LogitkitError(f'where cannot be {kind_of(condition)}. Give text, as "age >= 18".')
    source = open_source(data, options)
    return source if condition is None else filter_rows(source, condition)
