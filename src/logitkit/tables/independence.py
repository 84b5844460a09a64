"""Large-sample tests that rows and columns are independent."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from logitkit.base.arrays import Matrix
from logitkit.base.distributions import chi_square_p, normal_p
from logitkit.base.errors import LogitkitError
from logitkit.base.words import quote
from logitkit.data.checks import find_level
from logitkit.tables.cells import under_independence
from logitkit.tables.hypergeometric import half_deviance
from logitkit.tables.measures import correlation
from logitkit.tables.table import Contingency


def tests(table: Contingency) -> pd.DataFrame:
    """The chi-square tests of independence, with O observed and E expected.

    `pearson` is Σ(O - E)²/E and `lr` is 2ΣO ln(O/E), on (rows - 1)(columns - 1) df. `yates`, for
    2x2 tables, is Σmax(0, |O - E| - ½)²/E: R's `chisq.test` gives it by default.
    `mantel_haenszel` is (n - 1)r² on 1 df, r being the correlation of the scores. Empty rows and
    columns count in no df.
    """
    layers, u, v = table.filled("A test of independence")
    observed = layers.sum(axis=0)
    fitted, n, df = under_independence(observed), observed.sum(), (len(u) - 1) * (len(v) - 1)
    found = {
        "pearson": (pearson_chisq(observed), df),
        "lr": (2 * half_deviance(observed, fitted).sum(), df),
    }
    if df == 1:
        found["yates"] = ((np.maximum(np.abs(observed - fitted) - 0.5, 0) ** 2 / fitted).sum(), 1)
    found["mantel_haenszel"] = ((n - 1) * correlation(observed / n, u, v)[0] ** 2, 1)
    return chi_square_table(found)


def trend(table: Contingency, event: object = None) -> pd.Series:
    """The Cochran-Armitage test that the share of `event` changes with the other side's scores.

    z = r√n, r being the correlation of the scores with the event, so z is positive when the share
    rises. p is two-sided. `event` is a level of the side that has two (in a 2x2 table, of the
    columns): by default 1, true or yes, or else the first, which SAS always takes.
    z² is the statistic of R's `prop.trend.test`.
    """
    layers, u, v = table.filled("The trend test")
    if len(u) > 2 and len(v) > 2:
        raise LogitkitError(
            f"The trend test needs a variable with two levels, but {quote(table.row.name)} has "
            f"{len(u):,} and {quote(table.col.name)} has {len(v):,}. Merge levels, or see "
            "mantel_haenszel in tests()."
        )
    observed, used = layers.sum(axis=0), table.take(*map(np.flatnonzero, table.in_use))
    outcome, dose = used.col, used.row
    names_a_row = event is not None and find_level(used.row.levels, event) is not None
    if len(v) > 2 or (len(u) == 2 and names_a_row and find_level(outcome.levels, event) is None):
        observed, u, outcome, dose = observed.T, v, used.row, used.col
    chosen = outcome.chosen(event, "event")
    z = np.sqrt(table.n) * correlation(observed / table.n, u, np.eye(2)[chosen])[0]
    name = f"the share of {outcome.at(chosen)} along {dose.name}{dose.assumed_order}"
    return pd.Series({"z": z, "p": normal_p(z)}, name=name)


def pearson_chisq(observed: Matrix) -> float:
    fitted = under_independence(observed)
    return float(((observed - fitted) ** 2 / fitted).sum())


def chi_square_table(found: Mapping[str, tuple[float, int]]) -> pd.DataFrame:
    """From each test's statistic and df."""
    result = pd.DataFrame(list(found.values()), list(found), ["statistic", "df"])
    return result.assign(p=chi_square_p(result["statistic"].to_numpy(), result["df"].to_numpy()))
