"""How numbers are written. What is undefined is a dot, as in SAS and Stata."""

from math import floor, isfinite, isnan, log10

UNDEFINED = "."


def number(value: float, decimals: int = 4) -> str:
    """Fixed decimals, or an exponent where those would leave under two digits or too many."""
    if not isfinite(value):
        return _not_finite(value)
    if value == 0 or 10.0 ** (1 - decimals) <= abs(value) < 1e7 or not decimals:
        return f"{value + 0.0:.{decimals}f}"
    return f"{value:.2e}"


def fixed(value: float, decimals: int = 2) -> str:
    """For statistics and shares, where a tiny value may as well read 0."""
    if not isfinite(value):
        return _not_finite(value)
    return f"{round(value, decimals) + 0.0:.{decimals}f}" if abs(value) < 1e12 else f"{value:.3e}"


def share(value: float) -> str:
    return fixed(value, 3)


def ratio(value: float) -> str:
    return ratios(value)[0]


def ratios(*values: float) -> list[str]:
    """A ratio and its limits: three decimals, or as many as it takes to tell each from 1."""
    gaps = [gap for value in values if 1e-9 < (gap := abs(value - 1)) < 0.002]
    decimals = 1 - floor(log10(min(gaps))) if gaps else 3
    return [number(value, decimals) for value in values]


def p_value(p: float) -> str:
    return "<0.0001" if p < 0.0001 else fixed(p, 4)


def p_equals(p: float) -> str:
    return f"p = {p_value(p)}".replace("= <", "< ")


def chi_square(statistic: float, df: float, p: float) -> str:
    return f"chi-square = {fixed(statistic)} on {count(df)} df, {p_equals(p)}"


def count(value: float) -> str:
    return f"{value:,.0f}" if isfinite(value) else _not_finite(value)


def percent(fraction: float) -> str:
    """One decimal, or two digits where that would round to none or to all."""
    if not isfinite(fraction):
        return _not_finite(fraction)
    margin = 100 * min(abs(fraction), abs(1 - fraction))
    return f"{100 * fraction:.{1 - floor(log10(margin)) if 1e-9 < margin < 0.1 else 1}f}%"


def confidence(level: float) -> str:
    return f"{100 * level:g}%"


def _not_finite(value: float) -> str:
    return UNDEFINED if isnan(value) else "+inf" if value > 0 else "-inf"
