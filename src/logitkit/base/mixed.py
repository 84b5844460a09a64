"""Results that hold counts beside other numbers.

They hold floats, for arithmetic, and differ from pandas's own only in printing 120 for 120.000000.
What is derived from them is a plain Series or DataFrame.
"""

import pandas as pd


def _shown(value: float) -> str:
    if value.is_integer() and abs(value) < 2**53:
        return f"{value:.0f}"
    return f"{value:.1f}" if 1e5 <= abs(value) < 2**53 else f"{value:.6g}"


class MixedSeries(pd.Series):  # type: ignore[misc]
    def __repr__(self) -> str:
        return self.to_string(float_format=_shown, name=True)


class MixedFrame(pd.DataFrame):  # type: ignore[misc]
    """It is shown whole, with a blank for nan."""

    def __repr__(self) -> str:
        return self.to_string(float_format=_shown, na_rep="")

    def _repr_html_(self) -> str:
        return self.to_html(float_format=_shown, na_rep="")
