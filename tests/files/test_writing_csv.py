"""Tables as CSV, against text written out by hand."""

import io

import numpy as np
import pandas as pd

from logitkit.present import spreadsheet


def written(*tables):
    file = io.StringIO()
    spreadsheet.write_csv(tables, file)
    return file.getvalue()


def test_every_kind_of_column():
    table = pd.DataFrame(
        {
            "=a": [0.1, np.nan],
            "b": [-np.inf, 2.0],
            "c": np.array([0.1, 3], np.float32),
            "d": [2**60, -1],
            "e": pd.array([None, 7], "Int64"),
            "f": [True, False],
            "g": pd.to_datetime(["2020-01-31", None]),
            "h,i": ['say "null"\r', "@SUM(1)"],
            "j": pd.Categorical(["-1.5", "-x"]),
            "k": [[1, 2], None],
            "l": [True, 1],
        }
    )
    assert written(table[:0], table[:1], table[1:]) == (
        '\'=a,b,c,d,e,f,g,"h,i",j,k,l\n'
        '0.1,-inf,0.1,1152921504606846976,,True,2020-01-31,"say ""null""\r",-1.5,"[1, 2]",True\n'
        ",2.0,3.0,-1,7,False,,'@SUM(1),'-x,,1\n"
    )


def test_numbers_read_back_exactly(monkeypatch):
    monkeypatch.setattr(spreadsheet, "ROWS_A_WRITE", 7)
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=(50, 3)) * 10.0 ** rng.integers(-300, 300, (50, 3))
    lines = written(pd.DataFrame(numbers, columns=list("abc"))).splitlines()[1:]
    assert [[*map(float, line.split(","))] for line in lines] == numbers.tolist()
