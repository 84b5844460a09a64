"""Workbooks, the files of statistical packages, Parquet, and every library's tables."""

import sys

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest

import logitkit as lk
from logitkit.data.source import open_source

FORMULA = "y ~ age + site + smokes + C(rank)"


@pytest.fixture(scope="module")
def columns():
    random = np.random.default_rng(4)

    def draw(*values):
        return [values[j] for j in random.integers(len(values), size=120)]

    return {
        "y": draw(0, 1),
        "age": draw(*np.arange(20, 60, 0.25).tolist(), None, None, None),
        "site": draw(*["Oslo", "Bern", "None"] * 6, None),
        "smokes": draw(*[True, False] * 9, None),
        "rank": draw(*[1, 2, 10] * 6, None),
    }


def written(writer, name):
    def write(columns, folder):
        writer(pd.DataFrame(columns), folder / name)
        return folder / name

    return write


KINDS = {
    "object": lambda c, _: pd.DataFrame(c, dtype=object),
    "default": lambda c, _: pd.DataFrame(c),
    "string": lambda c, _: pd.DataFrame(c).astype({"site": "string[python]"}),
    "nullable": lambda c, _: pd.DataFrame(c).convert_dtypes(),
    "arrow-backed": lambda c, _: pa.table(c).to_pandas(types_mapper=pd.ArrowDtype),
    "categorical": lambda c, _: pd.DataFrame(c).astype({"site": "category", "rank": "category"}),
    "polars": lambda c, _: pl.DataFrame(c),
    "polars with nan": lambda c, _: pl.DataFrame(c).with_columns(pl.col("age").fill_null(np.nan)),
    "polars lazy": lambda c, _: pl.LazyFrame(c),
    "polars categorical": lambda c, _: pl.DataFrame(c).cast({"site": pl.Categorical}),
    "polars to arrow": lambda c, _: pl.DataFrame(c).cast({"site": pl.Categorical}).to_arrow(),
    "arrow": lambda c, _: pa.table(c),
    "arrow batch": lambda c, _: pa.record_batch(c),
    "arrays": lambda c, _: {name: np.array(values) for name, values in c.items()},
    "dict of polars": lambda c, _: pl.DataFrame(c).to_dict(),
    "csv": written(lambda t, p: t.to_csv(p, index=False), "a.csv"),
    "xlsx": written(lambda t, p: t.to_excel(p, index=False), "a.xlsx"),
    "parquet": written(lambda t, p: t.to_parquet(p), "a.parquet"),
    "feather": written(lambda t, p: t.to_feather(p), "a.feather"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_table_gives_the_same_fit(columns, tmp_path, kind):
    expected, data = lk.logistic(FORMULA, columns), KINDS[kind](columns, tmp_path)
    assert list(expected.coef.index) == [
        *("Intercept", "age", "site[T.None]", "site[T.Oslo]", "smokes"),
        *("C(rank)[T.2]", "C(rank)[T.10]"),
    ]
    for table in (data, lk.read(data)) if isinstance(data, type(tmp_path)) else (data,):
        fit = lk.logistic(FORMULA, table)
        pd.testing.assert_series_equal(fit.coef, expected.coef, rtol=1e-12)
        assert fit.counts.gaps == expected.counts.gaps


@pytest.mark.parametrize(
    "table", [dict, pl.DataFrame, pa.table, lambda c: {"id": pd.array(c["id"])}]
)
def test_long_identifiers_beside_a_gap_stay_distinct(table):
    ids = open_source(table({"id": [2**60, 2**60 + 1, None]})).frame(["id"])["id"]
    assert ids.codes.tolist() == [0, 1, -1]


@pytest.mark.parametrize(
    ("values", "words"),
    [
        (["1", "2", "3", "<5"], "<5"),
        (["1,5", "2.5", "1,5", "3"], "numbers as text"),
        (["a", "A", "b", "b"], "letter case"),
        (["ab", "ab.", "c", "c"], "full stop"),
    ],
)
def test_text_that_looks_like_a_mistake(values, words):
    data = {"y": [0] * 4 + [1] * 4, "x": values * 2}
    with pytest.raises(lk.LogitkitError, match=words):
        lk.logistic("y ~ x", data)
    assert len(lk.logistic("y ~ C(x)", data).coef) == len(set(values))


def workbook(path, sheets, *merges):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for cells in merges:
        sheet.merge_cells(cells)
    book.save(path)
    return path


def test_a_workbook_as_people_lay_it_out(tmp_path):
    rows = [
        [None, "Trial 7"],
        [],
        [None, "site", "died", "dose\n(mg)"],
        [None, "Oslo ", 1, 1.5],
        [None, None, 0, "2.5"],
        [],
        [None, "Bern", 1, "#N/A"],
        [None, "Total", 2, 4],
        [None, "Source: the registry"],
    ]
    path = workbook(tmp_path / "a.xlsx", {"About": [["Read me"]], "Data": rows}, "B1:D1", "B4:B5")
    table = lk.read(path)
    expected = {"site": ["Oslo", "Oslo", "Bern"], "died": [1, 0, 1], "dose (mg)": [1.5, 2.5, -1]}
    assert table.fillna(-1).to_dict("list") == expected
    assert 'Read the sheet "Data"' in table.attrs["logitkit.notes"][0]
    for options in ({"sheet": "Data"}, {"sheet": 2}, {"sheet": "2"}, {"skip": 2}):
        assert lk.read(path, **options).equals(table)
    with pytest.raises(lk.LogitkitError, match='"About" or "Data", or a number from 1'):
        lk.read(path, sheet=0)


def test_an_error_cell_is_not_a_missing_value(tmp_path):
    rows = [["y", "x"], [0, 1], [1, "#DIV/0!"], [0, 3], [1, 2]]
    with pytest.raises(lk.LogitkitError, match="#DIV/0!"):
        lk.logistic("y ~ x", workbook(tmp_path / "a.xlsx", {"Data": rows}))


def test_dates_are_kept_for_the_user(tmp_path):
    days = pd.to_datetime(["2020-01-02", None, "2021-03-04"])
    pd.DataFrame({"y": [0, 1, 1], "day": days}).to_excel(tmp_path / "a.xlsx", index=False)
    assert lk.read(tmp_path / "a.xlsx").day.dt.year.dropna().tolist() == [2020, 2021]
    with pytest.raises(lk.LogitkitError, match="days since"):
        lk.logistic("y ~ day", tmp_path / "a.xlsx")


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_labels_follow_the_order_of_their_codes(tmp_path, suffix):
    table = pd.DataFrame(
        {"pain": [3, 1, 2, 7, 9], "scale": [1, 2, 3, 4, 5], "twin": [1, 2, 1, 2, 1]}
    )
    labels = {
        "pain": {1: "low", 2: "mid", 3: "high", 9: "refused"},
        "scale": {1: "never", 5: "always"},
        "twin": {1: "same", 2: "same"},
    }
    path = tmp_path / f"a.{suffix}"
    getattr(pyreadstat, f"write_{suffix}")(table, path, variable_value_labels=labels)
    for missing in (9, "refused"):
        read = lk.read(path, missing=missing)
        assert read.pain.cat.categories.tolist() == ["low", "mid", "high", "7"]
        assert read.pain.cat.codes.tolist() == [2, 0, 1, 3, -1]
    assert read.scale.tolist() == [1, 2, 3, 4, 5]
    assert '5 ("always")' in read.attrs["logitkit.notes"][0]
    assert read.twin.cat.categories.tolist() == ["same (1)", "same (2)"]


def test_user_missing_codes_of_spss(tmp_path):
    path, labels = tmp_path / "a.sav", {"age": {999: "unknown"}}
    table = pd.DataFrame({"age": [30, 999, 40]})
    pyreadstat.write_sav(table, path, variable_value_labels=labels, missing_ranges={"age": [999]})
    np.testing.assert_equal(lk.read(path).age.to_numpy(), [30, np.nan, 40])


def test_sas_transport(tmp_path):
    table = pd.DataFrame({"X": [0.0, 1.5, np.nan], "SITE": ["", "Oslo", "Bern"]})
    pyreadstat.write_xport(table, tmp_path / "a.xpt", file_format_version=5)
    read = lk.read(tmp_path / "a.xpt")
    assert read.X[:2].tolist() == [0, 1.5]
    assert read.isna().to_numpy().tolist() == [[False, True], [False, False], [True, False]]


WRITERS = {
    "xlsx": pd.DataFrame.to_excel,
    "parquet": pd.DataFrame.to_parquet,
    "sav": pyreadstat.write_sav,
    "dta": pyreadstat.write_dta,
    "sas7bdat": pd.DataFrame.to_csv,
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_damaged_file_is_refused(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    WRITERS[suffix](pd.DataFrame({"x": np.arange(500) / 7}), path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(lk.LogitkitError, match="Cannot read"):
        lk.read(path)


def test_parquet_without_pyarrow_gives_the_install_line(tmp_path, monkeypatch):
    pd.DataFrame({"x": [1]}).to_parquet(tmp_path / "a.parquet")
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(lk.LogitkitError, match=r'pip install "logitkit\[parquet\]"'):
        lk.read(tmp_path / "a.parquet")


@pytest.mark.parametrize("kind", [pl.String, pl.Categorical])
@pytest.mark.parametrize("last", ["a", "late", None])
def test_a_long_polars_column_keeps_a_level_that_comes_late(kind, last):
    texts = ["b", "a"] * 3000 + [last]
    factor = open_source(pl.DataFrame({"x": texts}, {"x": kind})).frame(["x"])["x"]
    assert factor.levels == tuple(sorted(set(texts) - {None}))
    assert [(*factor.levels, None)[code] for code in factor.codes] == texts


def test_a_folder_that_polars_partitioned(tmp_path):
    table = pl.DataFrame({"year": [2020, 2020, 2021], "y": [0, 1, 1]})
    table.write_parquet(tmp_path / "visits", partition_by="year")
    assert lk.read(tmp_path / "visits").to_dict("list") == table.to_dict(as_series=False)
