"""The bundled data."""

from importlib.resources import files

import pandas as pd

from logitkit.base.errors import LogitkitError
from logitkit.base.words import quote, suggestion

# For each data set, the order of the levels of its factors.
_LEVELS = {
    "election": {
        "party": (
            *("strong Democrat", "weak Democrat", "leans Democrat", "independent"),
            *("leans Republican", "weak Republican", "strong Republican"),
        ),
        "education": (
            *("grades 1-8", "some high school", "high school", "some college"),
            *("college degree", "master's degree", "PhD"),
        ),
    }
}


def example(name: str = "election") -> pd.DataFrame:
    """A bundled data set.

    "election" holds 944 respondents to the 1996 American National Election Study. It is in the
    public domain; this is the extract that statsmodels distributes, with labels for its codes.

    - `vote`: the expected vote, Clinton or Dole.
    - `party`: seven levels, from strong Democrat to strong Republican.
    - `age`: in years.
    - `education`: seven levels, from grades 1-8 to PhD.
    - `income`: the lower end of the household's bracket, in thousands of dollars.
    - `ideology`: the respondent's own, from 1 (extremely liberal) to 7 (extremely conservative).
    - `clinton_ideology`, `dole_ideology`: where the respondent places each on that scale.
    - `tv_news`: times a week that the respondent watches television news.
    - `population`: of the place of residence, in thousands.
    """
    if not isinstance(name, str) or name not in _LEVELS:
        hint = suggestion(str(name), _LEVELS, "examples")
        raise LogitkitError(f"There is no example {quote(name)}. {hint}")
    types = {key: pd.CategoricalDtype(order, ordered=True) for key, order in _LEVELS[name].items()}
    with (files("logitkit.data") / "examples" / f"{name}.csv").open("rb") as file:
        return pd.read_csv(file, dtype=types)
