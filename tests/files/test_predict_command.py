import csv
import io

import numpy as np
import pandas as pd
import pytest
from files.saved_models import DATA, FOLDER

import logitkit as lk
from logitkit.api.scoring import predict_file
from logitkit.cli.app import main
from logitkit.data import decoding, large

MODEL = str(FOLDER / "firth.json")
ROWS = """Patients
id;site;age;p;=note
007;Bern;40,5;1;=1+1
008;Malmö;;;@SUM(A1)
009;Lyon;-99;3;-1 to 2
010;Lyon;70;4;[bold]
"""


@pytest.fixture
def rows(tmp_path):
    (tmp_path / "new.csv").write_text(ROWS, encoding="utf-8")
    return str(tmp_path / "new.csv")


def test_rows_come_back_with_their_predictions(rows, capsys):
    main(["predict", MODEL, rows, "--missing", "-99"])
    printed = capsys.readouterr()
    header, *lines = csv.reader(io.StringIO(printed.out))
    assert header == [
        "id",
        "site",
        "age",
        "p_input",
        "'=note",
        "xbeta",
        "xbeta_se",
        "p",
        "lower",
        "upper",
    ]
    assert lines[0][:5] == ["007", "Bern", "40.5", "1", "'=1+1"]
    assert [line[4] for line in lines[1:]] == ["'@SUM(A1)", "'-1 to 2", "[bold]"]
    expected = lk.load(MODEL).predict({"site": ["Bern", "Lyon"], "age": [40.5, 70]}).p
    np.testing.assert_allclose([float(lines[j][7]) for j in (0, 3)], expected, rtol=1e-14)
    assert [lines[j][7] for j in (1, 2)] == ["", ""]
    assert "No prediction for 2 rows" in printed.err


def test_files_are_written(rows, tmp_path):
    for name in ("out.csv", "out.parquet"):
        main(["predict", MODEL, rows, "--where", "site != 'Lyon'", "--out", str(tmp_path / name)])
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbfid,")
    table = pd.read_parquet(tmp_path / "out.parquet")
    assert table[["id", "=note"]].to_numpy().tolist() == [["007", "=1+1"], ["008", "@SUM(A1)"]]


def test_a_nominal_model_gives_a_column_a_level(rows, capsys):
    main(["predict", str(FOLDER / "nominal.json"), rows])
    table = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert table[["p_1", "p_2", "p_3"]].iloc[0].sum() == pytest.approx(1)


def test_refusals_leave_every_file_as_it_was(rows, tmp_path, capsys):
    (tmp_path / "other.csv").write_text("site,age\nOslo,30\n")
    for arguments, words in (
        ([MODEL, rows, "--out", rows], "is an input"),
        ([MODEL, rows, "--out", str(tmp_path / "a.txt")], ".csv or .parquet"),
        ([MODEL, str(tmp_path / "other.csv"), "--out", rows], "Oslo"),
        ([rows, MODEL], "not a saved model"),
    ):
        with pytest.raises(SystemExit, match="2"):
            main(["predict", *arguments])
        assert words in capsys.readouterr().err
    assert (tmp_path / "new.csv").read_text(encoding="utf-8") == ROWS
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("where", [None, "late > 2000"])
@pytest.mark.parametrize("given", ["in.csv", "in.parquet"])
def test_streaming_writes_the_same_file(tmp_path, monkeypatch, given, where):
    table = pd.concat([DATA[["site", "age"]]] * 20, ignore_index=True)
    # Columns whose type shows only in the last chunk.
    table["late"], table["note"] = table.index.astype(object), None
    table.loc[2999, ["late", "note"]] = 2999.5, "=seen"
    table.loc[5, "age"] = np.nan
    (table.to_csv if given == "in.csv" else table.to_parquet)(tmp_path / given, index=False)

    def written():
        for out, read in (("out.csv", pd.read_csv), ("out.parquet", pd.read_parquet)):
            scored = predict_file(lk.load(MODEL), tmp_path / given, tmp_path / out, where=where)
            assert (scored.n, scored.n_unknown) == ((999, 0) if where else (3000, 1))
            yield read(tmp_path / out)

    expected = list(written())
    monkeypatch.setenv("LOGITKIT_MEMORY_MB", "0")
    monkeypatch.setattr(decoding, "LARGEST_PIECE", 2**13)
    monkeypatch.setattr(large, "CELLS_A_BATCH", 2000)
    for streamed, whole in zip(written(), expected, strict=True):
        pd.testing.assert_frame_equal(streamed, whole, check_dtype=False)
    assert len(list(tmp_path.iterdir())) == 3
