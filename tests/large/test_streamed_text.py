"""A text file read in pieces gives what it gives whole, however late its oddities come."""

import numpy as np
import pandas as pd
import pytest

import logitkit as lk
from logitkit.api.where import rows_where
from logitkit.data import decoding
from logitkit.data.stored import ReadOptions

N = 1500
RNG = np.random.default_rng(0)
Y, X = RNG.integers(0, 2, N), RNG.integers(1, 4, N)


@pytest.fixture
def outcome(tmp_path, monkeypatch):
    """Of a job on a file's lines, once it is seen to be the same in memory and streamed."""
    monkeypatch.setattr(decoding, "LARGEST_PIECE", 999)

    def run(lines, job=lambda path: lk.logistic("y ~ x", path).coef.round(9).to_dict()):
        path, found = tmp_path / "a.csv", []
        path.write_text("\n".join(lines) + "\n")
        for budget in ("512", "0"):
            monkeypatch.setenv("LOGITKIT_MEMORY_MB", budget)
            try:
                found.append(job(path))
            except lk.LogitkitError as error:
                found.append(str(error))
        assert found[0] == found[1]
        return found[0]

    return run


def lines(early, late, z="0.5", sep=","):
    """Column x changes its form, with a stretch of gaps between, so that no piece has both."""
    forms = [early] * 500 + [""] * 500 + [late] * 500
    rows = [(str(y), form.format(x), z) for y, x, form in zip(Y, X, forms, strict=True)]
    return [sep.join(row) for row in [("y", "x", "z"), *rows]]


def clean(early, late):
    cells = [*map(early, X[:500]), *[None] * 500, *map(late, X[1000:])]
    return lk.logistic("y ~ x", pd.DataFrame({"y": Y, "x": cells})).coef.round(9).to_dict()


@pytest.mark.parametrize(
    ("early", "late"),
    [("a{}", "NULL"), ("n/a", "a{}"), ("a{}", "7"), ("7", "a{}"), ("TRUE", "maybe"), ("7", "({})")],
)
def test_words_anywhere_make_levels_everywhere(outcome, early, late):
    assert outcome(lines(early, late)) == clean(early.format, late.format)


@pytest.mark.parametrize("z", ["0,5", "1"])
def test_a_late_point_shows_that_earlier_ones_are_decimal(outcome, z):
    expected = clean(lambda x: x + 0.234, lambda x: x + 0.4)
    assert outcome(lines("{}.234", "{}.4", z, ";")) == expected


@pytest.mark.parametrize(
    ("early", "late", "words"),
    [
        ("{}%", "0.{}", "numbers as text"),
        ("0.{}", "{}%", "numbers as text"),
        ("0.{}", '"{},5"', "numbers as text"),
        ("{}", "TRUE", "mostly numbers"),
    ],
)
def test_two_ways_of_writing_one_column_are_refused(outcome, early, late, words):
    rows = lines(early, late)[:1400]
    assert words in outcome(rows)


def test_tables_conditions_and_predictions_follow(outcome, tmp_path):
    def job(path):
        lk.predict_file(lk.logistic("y ~ C(x)", path), path, tmp_path / "out.csv")
        n = lk.logistic("y ~ 1", rows_where(path, "x == '01'")).n
        scored = pd.read_csv(tmp_path / "out.csv").round(9).to_csv()
        return n, lk.crosstab(path, "x", "y").counts.to_dict(), scored

    n, counts, _ = outcome(lines("0{}", "V{}"), job)
    assert (n, list(counts[0])) == ((X[:500] == 1).sum(), ["01", "02", "03", "V1", "V2", "V3"])


def test_a_piece_that_holds_only_missing_codes(outcome):
    def job(path):
        return lk.logistic("y ~ x", rows_where(path, None, ReadOptions(missing="refused"))).n

    assert outcome(lines("{}", "refused"), job) == 500


def test_long_identifiers_stay_apart_beside_a_late_gap(outcome):
    rows = [f"{y},{x},{10**17 + i // 3}" for i, (y, x) in enumerate(zip(Y, X, strict=True))]
    rows = ["y,x,id", *rows, "1,2,"]
    found = outcome(rows, lambda p: lk.logistic("y ~ x", p, cluster="id").se.round(9).tolist())
    table = {"y": Y, "x": X, "id": np.arange(N) // 3}
    assert found == lk.logistic("y ~ x", table, cluster="id").se.round(9).tolist()


def test_short_rows_are_judged_over_the_whole_file(outcome):
    rows = lines("{}", "{}")
    rows[50], rows[1200], rows[1201] = (rows[i].removesuffix(",0.5") for i in (50, 1200, 1201))
    assert outcome(rows) == clean(int, int)
    rows[700] = "1,2,"
    assert "line 51 has 2 fields" in outcome(rows)


def test_inches_do_not_cut_a_field_of_two_lines(outcome):
    cells = ['5" disk' if i % 150 == 7 else "a\nb" if x == 1 else "c" for i, x in enumerate(X)]
    rows = [f'{y},"{x}"' if "\n" in x else f"{y},{x}" for y, x in zip(Y, cells, strict=True)]
    assert outcome(["y,x", *rows], lambda path: lk.read(path)["x"].tolist()) == cells


def test_a_stray_in_a_row_that_is_left_out_is_still_named():
    with pytest.raises(lk.LogitkitError, match='mostly numbers but also holds "<5"'):
        lk.describe({"y": [0, 1, 1, 0, None], "x": ["5", "6", "5", "6", "<5"]}, by="y")
