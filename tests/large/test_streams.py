"""Memory, disk and a Dask cluster give the same inference."""

import errno
import json
import os
import re
import signal
import tempfile

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose
from samples import cohort

import logitkit as lk
from logitkit.api.where import rows_where
from logitkit.cli.app import main
from logitkit.data import decoding
from logitkit.rows import budget, cluster, disk

pytestmark = pytest.mark.filterwarnings("ignore::logitkit.SeparationWarning")


def awkward(n):
    """Sorted by outcome, with gaps, and with a level that only the last rows have."""
    data = cohort(n=n).sort_values("y", ignore_index=True)
    data.loc[[*range(n - 12, n - 4)], "arm"] = "Z"
    data.loc[[n - 6, n - 5], "y"] = 0
    data["x"] = data["x"].mask(data.index % 97 == 3)
    data["grade"] = np.digitize(data["r"] / data["m"], [0.2, 0.6])
    return data.assign(
        apart=data["y"] * (data["arm"] != "c"), clinic="c" + data["site"].astype(str)
    )


def parts(data):
    n = len(data)
    return [data[a:b] for a, b in [(0, n // 5), (0, 0), (n // 5, n - 30), (n - 30, n)]]


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as local,
        Client(local) as opened,
    ):
        yield opened


@pytest.fixture(params=["folder", "glob", "csv", "dask"])
def elsewhere(request, tmp_path, monkeypatch):
    """Turns a table into data that are never all in memory."""
    monkeypatch.setenv(budget.SETTING, "0")
    monkeypatch.setattr(decoding, "LARGEST_PIECE", 2**15)

    def put(data):
        if request.param == "dask":
            request.getfixturevalue("client")
            return dd.from_map(pd.DataFrame.copy, parts(data), meta=data[:0])
        if request.param == "csv":
            data.to_csv(tmp_path / "d.csv", index=False, sep=";", decimal=",", float_format="%.15g")
            return tmp_path / "d.csv"
        for i, part in enumerate(parts(data)):
            part.to_parquet(tmp_path / f"{i}.parquet")
        return tmp_path if request.param == "folder" else tmp_path / "*.parquet"

    return put


def agree(a, b):
    assert_allclose(np.asarray(a, dtype=float), np.asarray(b, dtype=float), rtol=1e-9, atol=1e-12)


def agree_in_all(streamed, held, *statistics):
    assert streamed.sample.shelved is not None
    assert streamed.coef.index.equals(held.coef.index)
    assert (streamed.n, streamed.counts.gaps) == (held.n, held.counts.gaps)
    assert streamed.separation == held.separation
    for statistic in (lambda f: f.coef, lambda f: f.se, lambda f: f.r2(), *statistics):
        agree(statistic(streamed), statistic(held))


DATA = awkward(1500)


def test_a_binary_fit_and_its_inference(elsewhere):
    formula = "y ~ rcs(x, 3) + center(w) + log(dose) + arm"
    agree_in_all(
        lk.logistic(formula, elsewhere(DATA), offset="shift"),
        lk.logistic(formula, DATA, offset="shift"),
        lambda f: f.global_tests(),
        lambda f: f.contrast("arm", ("Z", "a"), ci="profile"),
        lambda f: f.test("arm[T.b] = arm[T.c]", "score"),
        lambda f: f.marginal_effects()[["estimate", "se"]].round(7),
        lambda f: f.association(),
        lambda f: f.hosmer_lemeshow().statistic,
    )


@pytest.mark.parametrize(
    ("function", "formula", "options"),
    [
        (lk.logistic, "apart ~ x + arm", {}),
        (lk.logistic, "apart ~ x + arm", {"method": "firth"}),
        (lk.logistic, "r ~ x + C(count)", {"trials": "m", "cluster": "clinic", "weights": "w"}),
        (lk.logistic, "y ~ x + I(arm == 'Z')", {"freq": "count", "cov": "HC3", "link": "probit"}),
        (lk.ordinal, "grade ~ x + arm", {"cluster": "site"}),
        (lk.nominal, "grade ~ x + dose", {}),
    ],
)
def test_families_and_options(elsewhere, function, formula, options):
    agree_in_all(function(formula, elsewhere(DATA), **options), function(formula, DATA, **options))


@pytest.mark.parametrize("elsewhere", ["folder", "dask"], indirect=True)
@pytest.mark.parametrize("formula", ["y ~ x + w + arm", "y ~ arm + dose"])
def test_warm_starts_and_patterns_do_not_depend_on_the_chunks(elsewhere, formula):
    data = awkward(60_000).assign(arm=lambda d: d["arm"].replace("Z", "a"))
    agree_in_all(lk.logistic(formula, elsewhere(data)), lk.logistic(formula, data))


def test_conditions_tables_and_reports(elsewhere, tmp_path_factory):
    data, condition = elsewhere(DATA), "dose > 2 and arm != 'Z'"
    streamed, held = (lk.logistic("y ~ x + arm", rows_where(d, condition)) for d in (data, DATA))
    agree_in_all(streamed, held)
    assert held.counts.notes[0] in streamed.counts.notes
    with pytest.raises(lk.LogitkitError, match='"z"'):
        rows_where(data, "arm != 'z'")
    pd.testing.assert_frame_equal(
        lk.crosstab(data, "arm", "y").counts, lk.crosstab(DATA, "arm", "y").counts
    )
    text = streamed.report(tmp_path_factory.mktemp("out") / "r.md").read_text()
    assert f"{held.roc().auc:.3f}" in text


def test_what_needs_every_row_is_refused(elsewhere):
    data = elsewhere(DATA)
    fit = lk.logistic("y ~ x", data)
    for call in (
        fit.predict,
        fit.influence,
        lambda: lk.conditional("y ~ x", data, strata="site").n,
    ):
        with pytest.raises(lk.LogitkitError, match="every row in memory"):
            call()
    agree(fit.predict(DATA[:9]), lk.logistic("y ~ x", DATA).predict()[:9])


@pytest.mark.parametrize("elsewhere", ["folder"], indirect=True)
def test_binned_ranks_keep_their_stated_bound(elsewhere, monkeypatch):
    data = awkward(40_000)
    fit, exact = lk.logistic("y ~ x + w", elsewhere(data)), lk.logistic("y ~ x + w", data)
    monkeypatch.setattr(budget, "SMALLEST_ALLOWANCE", 200_000)
    pairs = fit.association()
    assert (
        0 < abs(pairs["c"] - exact.association()["c"]) <= pairs["tied"] / pairs["pairs"] / 2 < 1e-4
    )
    with pytest.raises(lk.LogitkitError, match="every row in memory"):
        fit.classification(leave_one_out=True)


def test_a_stray_value_in_a_late_chunk_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv(budget.SETTING, "0")
    monkeypatch.setattr(decoding, "LARGEST_PIECE", 2**15)
    data = DATA.astype({"dose": str})
    data.loc[1400, "dose"] = "<5"
    data.to_csv(tmp_path / "d.csv", index=False)
    with pytest.raises(lk.LogitkitError, match=r'"dose".*"<5"'):
        lk.logistic("y ~ dose", tmp_path / "d.csv")


def test_a_large_file_with_few_used_columns_is_held_in_memory(tmp_path, monkeypatch):
    monkeypatch.setenv(budget.SETTING, "0.05")
    monkeypatch.setattr(decoding, "LARGEST_PIECE", 2**15)
    DATA.to_csv(tmp_path / "d.csv", index=False)
    agree(
        lk.logistic("y ~ x + arm", tmp_path / "d.csv").predict(),
        lk.logistic("y ~ x + arm", DATA).predict(),
    )


@pytest.mark.parametrize("elsewhere", ["folder"], indirect=True)
def test_the_spill_has_no_name_and_a_full_disk_is_explained(
    elsewhere, tmp_path_factory, monkeypatch
):
    data, folder = elsewhere(DATA), tmp_path_factory.mktemp("spill")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    assert lk.logistic("y ~ x", data).sample.shelved is not None
    assert not list(folder.iterdir())

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(disk.Spill, "_write", full)
    with pytest.raises(lk.LogitkitError, match=r"No space left.*TMPDIR"):
        lk.logistic("y ~ x", data)


def test_losing_a_worker_changes_nothing(client, monkeypatch):
    calls, compute = [], cluster.compute

    def with_a_death(tasks):
        calls.append(len(tasks))
        if len(calls) == 7:
            holder = max(client.has_what().items(), key=lambda item: len(item[1]))[0]
            os.kill(client.run(os.getpid, workers=[holder])[holder], signal.SIGKILL)
        return compute(tasks)

    monkeypatch.setattr(cluster, "compute", with_a_death)
    fit = lk.logistic("y ~ x + arm", dd.from_map(pd.DataFrame.copy, parts(DATA), meta=DATA[:0]))
    assert len(calls) > 7
    agree_in_all(fit, lk.logistic("y ~ x + arm", DATA))


@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_the_command_fits_on_a_scheduler(client, suffix, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(decoding, "LARGEST_PIECE", 2**15)
    path = tmp_path / f"d.{suffix}"
    DATA.to_parquet(path, row_group_size=400) if suffix == "parquet" else DATA.to_csv(path)
    options = ["--where", "dose > 1", "--json", "--scheduler", client.scheduler.address]
    main(["fit", str(path), "y ~ x + arm", *options])
    held = lk.logistic("y ~ x + arm", DATA.query("dose > 1"))
    agree(json.loads(capsys.readouterr().out)["loglik"], held.loglik)


def test_a_small_dask_table_still_gives_results_by_row():
    table = dd.from_pandas(DATA, npartitions=3)
    fit, held = lk.logistic("y ~ x + arm", table), lk.logistic("y ~ x + arm", DATA)
    assert fit.sample.shelved is not None
    pd.testing.assert_frame_equal(fit.influence(), held.influence())
    pd.testing.assert_frame_equal(fit.predict(table), held.predict())
    agree(*(lk.conditional("y ~ x", data, strata="site").coef for data in (table, DATA)))


def _with_totals(text):
    return text + f"{DATA['y'].sum()},{DATA['dose'].sum()},Total\n"


DECORATED = {
    "footnotes": lambda text: "Trial 7\n\n" + text + "\nSource: the registry\nIn mg,,\n",
    "totals": _with_totals,
    "totals and a footnote": lambda text: _with_totals(text) + "\nSource: the registry",
    "trailing separators": lambda text: text.replace("\n", ",\r\n"),
    "currency": lambda text: re.sub(r"(?m)^(\d),", r"\1,$", text),
    "a late accent": lambda text: text.replace("Z", "Genève"),
}


@pytest.mark.parametrize("name", DECORATED)
def test_a_stream_is_read_as_a_file_in_memory_is(tmp_path, monkeypatch, name):
    monkeypatch.setattr(decoding, "LARGEST_PIECE", 2**11)
    data, path = DATA[["y", "dose", "arm"]], tmp_path / "d.csv"
    path.write_bytes(
        DECORATED[name](data.to_csv(index=False, lineterminator="\n")).encode("cp1252")
    )
    held = lk.logistic("y ~ .", path)
    monkeypatch.setenv(budget.SETTING, "0")
    streamed = lk.logistic("y ~ .", path)
    agree_in_all(streamed, held)
    agree(streamed.loglik, lk.logistic("y ~ .", data).loglik)
    assert (streamed.n, streamed.n_dropped) == (len(data), 0)
    assert sorted(streamed.counts.notes) == sorted(held.counts.notes)


@pytest.mark.parametrize("elsewhere", ["folder", "glob", "dask"], indirect=True)
@pytest.mark.parametrize("is_sorted", [False, True])
def test_declared_orders_of_levels_are_kept(elsewhere, is_sorted):
    """Sorted by grade, no part has every level."""
    data = DATA.assign(
        grade=pd.Categorical.from_codes(DATA["grade"], ["low", "mid", "high"], ordered=True),
        arm=pd.Categorical(DATA["arm"], ["c", "unused", "Z", "a", "b"]),
    )
    data = data.sort_values("grade", ignore_index=True) if is_sorted else data
    streamed = lk.ordinal("grade ~ x + arm", elsewhere(data))
    names = ["low|mid", "mid|high", "x", "arm[T.Z]", "arm[T.a]", "arm[T.b]"]
    assert sorted(streamed.coef.index) == sorted(names)
    agree_in_all(streamed, lk.ordinal("grade ~ x + arm", data))
    counts = lk.crosstab(elsewhere(data), "grade", "arm").counts
    assert (list(counts.index), list(counts)) == (["low", "mid", "high"], ["c", "Z", "a", "b"])
