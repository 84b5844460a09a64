"""An argument of the wrong type is refused by name."""

import pandas as pd
import pytest

import logitkit as lk

DATA = pd.DataFrame({"y": [0, 1, 1, 0, 1, 0], "x": [0, 0, 1, 1, 1, 0]})


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: lk.logistic("y ~ x", DATA, event=DATA["y"]), "event is"),
        (lambda: lk.crosstab(DATA, "x", "y").risks(exposed=DATA["x"]), "exposed is"),
        (lambda: lk.describe(DATA, factors=2), "no column 2"),
        (lambda: lk.load(DATA), "path cannot be a DataFrame"),
        (lambda: lk.example(["election"]), "no example"),
        (lambda: lk.exact("y ~ x", DATA).distribution(["x"]), "not examined"),
        (
            lambda: lk.predict_file(lk.logistic("y ~ x", DATA), "a.csv", None, where=DATA["x"] > 0),
            "where cannot be a Series",
        ),
    ],
)
def test_it_is_refused(call, words):
    with pytest.raises(lk.LogitkitError, match=words):
        call()
