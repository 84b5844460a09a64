"""Text files as people save them. Each expected table is written out by hand."""

import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import logitkit as lk
from logitkit.data import decoding
from logitkit.data.source import open_source

CLEAN = "died,dose,site\n0,1.5,Genève\n1,2.25,None\n0,-3,Lyon\n1,4,Genève\n1,0.5,Lyon\n0,12,None\n"
EXPECTED = {
    "died": [0, 1, 0, 1, 1, 0],
    "dose": [1.5, 2.25, -3, 4, 0.5, 12],
    "site": ["Genève", "None", "Lyon", "Genève", "Lyon", "None"],
}
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
HEADER, ROWS = CLEAN.split("\n", 1)


def each_line(form, text=CLEAN):
    return "".join(form(line) + "\n" for line in text.splitlines())


@pytest.fixture
def saved(tmp_path):
    def save(content, name="study.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def notes(table):
    return " ".join(table.attrs["logitkit.notes"])


SAME = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "   "),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "decimal commas and tabs": EUROPEAN.replace(";", "\t"),
    "quoted decimal commas": each_line(lambda s: '"' + s.replace(";", '","') + '"', EUROPEAN),
    "sep line": "sep=;\n" + EUROPEAN,
    "cp1252": EUROPEAN.encode("cp1252"),
    "bom and crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "separate accent": CLEAN.replace("è", "e\u0300", 1),
    "padding": each_line(lambda s: " " + s.replace(",", " , ") + "\u00a0"),
    "titles": "Trial 7\nThree sites, final\n\n" + CLEAN,
    "padded titles": "Trial 7,,\n,,\n" + CLEAN,
    "title as wide as the table": "Trial 7, three sites, final\n\n" + CLEAN,
    "comment as wide as the table": "# died, dose, and site\n" + CLEAN,
    "groups of columns": "Outcome,Exposure,Exposure\n" + CLEAN,
    "units": f"{HEADER}\n0/1,mg,\n{ROWS}",
    "empty rows": CLEAN.replace("\n1,4", "\n\n,,\n  \n1,4") + ",,\n,,\n",
    "footnotes": CLEAN + "\nSource: the registry\nDoses are in mg,,\n",
    "totals": CLEAN + "3,17.25,Total\n",
    "trailing separator": each_line(lambda s: s + ","),
    "trailing separator on rows": HEADER + "\n" + each_line(lambda s: s + ",", ROWS),
    "trailing separator on names": f"{HEADER},\n{ROWS}",
    "empty first column": each_line(lambda s: "," + s),
    "true minus": CLEAN.replace("-3", "−3"),
    "accounting minus": CLEAN.replace("-3", "(3.00)"),
}


@pytest.mark.parametrize("name", SAME)
def test_the_same_table_however_it_was_saved(saved, name):
    assert lk.read(saved(SAME[name])).to_dict("list") == EXPECTED


def test_compressed_and_misnamed_files(saved):
    assert lk.read(saved(gzip.compress(CLEAN.encode()), "a.csv.gz")).to_dict("list") == EXPECTED
    assert lk.read(saved(SAME["tabs"], "a.xls")).to_dict("list") == EXPECTED


def test_what_was_assumed_reaches_the_summary(saved):
    path = saved(("Essai 7\n" + EUROPEAN).encode("cp1252"))
    for data in (path, lk.read(path)):
        fit = lk.logistic("died ~ dose", data)
        summary = " ".join(str(fit).split())
        assert all(words in summary for words in ("1252", "Skipped 1 line", "decimal marks"))
        assert fit.inputs == (path.resolve(),)
    assert notes(lk.read(saved(CLEAN))) == ""


@pytest.mark.parametrize(
    ("word", "encoding"),
    [("España", "cp1252"), ("Łódź", "cp1250"), ("Москва", "cp1251"), ("東京都", "shift_jis")],
)
def test_legacy_encodings(saved, word, encoding):
    assert lk.read(saved(CLEAN.replace("Genève", word).encode(encoding))).site[0] == word


def test_an_accent_far_into_the_file(saved):
    text = "y,site\n" + "1,Lyon\n" * 300_000 + "0,Genève\n"
    for encoding in ("utf-8", "cp1252"):
        assert lk.read(saved(text.encode(encoding))).site.iloc[-1] == "Genève"


def test_missing_values(saved):
    path = saved("age,bmi,pet\n30,-99,None\n.,n/a,NA\n99,21.5,refused\nNA,NA,NA\n-99,20,n/a\n")
    table = lk.read(path, missing=[-99, "refused"])
    np.testing.assert_equal(table.age.to_numpy(), [30, np.nan, 99, np.nan, np.nan])
    np.testing.assert_equal(table.bmi.to_numpy(), [np.nan, np.nan, 21.5, np.nan, 20])
    assert table.pet.dropna().tolist() == ["None", "n/a"]
    assert lk.read(path, missing={"age": 99}).age.dropna().tolist() == [30, -99]
    with pytest.raises(lk.LogitkitError, match='Did you mean "age"'):
        lk.read(path, missing={"aeg": 99})


@pytest.mark.parametrize("mark", [",", "."])
def test_an_ambiguous_mark_is_never_guessed(saved, mark):
    path = saved("y;x\n0;1_234\n1;2_500\n0;3_125\n1;1_750\n".replace("_", mark))
    for formula in ("y ~ x", "y ~ log(x)"):
        for data in (path, lk.read(path)):
            with pytest.raises(lk.LogitkitError, match="decimal="):
                lk.logistic(formula, data)
    assert lk.read(path, decimal=mark).x[0] == 1.234
    assert lk.read(path, decimal=",.".replace(mark, "")).x[0] == 1234


def test_other_columns_settle_the_mark(saved):
    table = lk.read(saved('a,b,c,d\n1.5,"1,234",$5.50,12%\n2.5,"12,000","$1,000",0\n'))
    assert table.to_numpy().tolist() == [[1.5, 1234, 5.5, 12], [2.5, 12000, 1000, 0]]
    assert '"1,234" was read as 1234' in notes(table)
    assert lk.read(saved("a;b\n1,5;1.234\n2,5;12.000\n")).b.tolist() == [1234, 12000]


def test_lists_of_answers_are_not_decimals(saved):
    assert lk.read(saved('a,b\n1.5,"1,3"\n2.5,2\n')).b.tolist() == ["1,3", "2"]


def test_total_can_be_a_level(saved):
    table = lk.read(saved("surgery,died,n\nNone,9,40\nPartial,4,30\nTotal,11,80\n"))
    assert table.surgery.tolist() == ["None", "Partial", "Total"]


def test_a_censored_first_row_is_data(saved):
    assert lk.read(saved("id,crp\nA,<5\nB,7\nC,9\nD,8\n")).crp.tolist() == ["<5", "7", "9", "8"]


def test_row_names_and_unnamed_columns(saved):
    for header in ('"y","x"', ",y,x"):
        table = lk.read(saved(header + '\n"a",0,5\n"b",1,6\n'))
        assert table.to_dict("list") == {"column_1": ["a", "b"], "y": [0, 1], "x": [5, 6]}
    assert list(lk.read(saved("y,,x\n0,3,5\n1,4,6\n"))) == ["y", "column_2", "x"]


def test_quotes(saved):
    table = lk.read(saved('y,"the\nnote",size\n0,"a, ""b""\nc",5"\n1,d,7"\n'))
    assert table.to_dict("list") == {
        "y": [0, 1],
        "the note": ['a, "b"\nc', "d"],
        "size": ['5"', '7"'],
    }


def test_rows_that_all_leave_out_their_empty_ends(saved):
    table = lk.read(saved("y,x,note\n0,1\n1,2,late\n0,3\n"))
    assert table.note.isna().tolist() == [True, False, True]


def test_long_identifiers_stay_distinct(saved):
    path = saved("y,id\n0,900719925474099301\n1,900719925474099302\n1,\n")
    assert lk.read(path).id.nunique() == 2


def test_skip_names_the_header(saved):
    path = saved("a,b,c\n" + CLEAN)
    assert lk.read(path, skip=1).to_dict("list") == EXPECTED


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (CLEAN.replace("2.25", "2,25"), "line 3 has 4 fields"),
        (CLEAN.replace("1,2.25,", "2.25,"), "line 3 has 2 fields"),
        (CLEAN[:-7], "line 7 has 2 fields"),
        (CLEAN.replace("Lyon", '"Lyon'), "line 4 opens a quote"),
        (CLEAN.replace("Lyon", '"Lyon', 1), "line 4 opens a quote"),
        (ROWS, "looks like data"),
        ("", "empty"),
        (bytes(range(256)) * 8, "not text"),
    ],
)
def test_damage_is_refused_by_line(saved, content, words):
    with pytest.raises(lk.LogitkitError, match=words):
        lk.read(saved(content))


@pytest.mark.parametrize(
    "options",
    [
        {"skip": -1},
        {"skip": 99},
        {"decimal": ";"},
        {"encoding": "rot13"},
        {"encoding": "ascii"},
        {"sheet": 1},
    ],
)
def test_bad_options_are_named(saved, options):
    with pytest.raises(lk.LogitkitError, match=next(iter(options))):
        lk.read(saved(CLEAN), **options)


def test_no_such_file(tmp_path):
    with pytest.raises(lk.LogitkitError, match="no file"):
        lk.read(tmp_path / "absent.csv")
    with pytest.raises(lk.LogitkitError, match="folder"):
        lk.read(tmp_path)


def test_a_large_file_parses_only_the_columns_used(saved, monkeypatch):
    asked, read_csv = [], pd.read_csv
    monkeypatch.setattr(
        pd, "read_csv", lambda *a, **k: asked.append(k["usecols"]) or read_csv(*a, **k)
    )
    frame = open_source(saved(CLEAN)).frame(["dose", "died"])
    assert asked == [[0, 1]]
    assert frame["dose"].tolist() == EXPECTED["dose"]
    for content in SAME.values():
        assert lk.read(saved(content)).to_dict("list") == EXPECTED
    with pytest.raises(lk.LogitkitError, match="line 3"):
        open_source(saved(CLEAN.replace("2.25", "2,25")))


PIECES = [*',,,;\t\n\n\r" .-#\0', "1", "2.5", "1,5", "a", "NA", "é", "Total", "inf", "TRUE"]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_text_is_read_or_refused(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(text.encode())
    try:
        table = lk.read(path)
    except lk.LogitkitError as error:
        assert "any.csv" in str(error)
    else:
        assert len(table) == open_source(path).n <= len(text.splitlines())


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(decoding, "LARGEST_PIECE", 999)


@pytest.mark.usefixtures("small_pieces")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_pieces_give_the_whole_table(saved, encoding, end):
    n = 1500
    table = pd.DataFrame({"y": np.arange(n) % 2, "late": np.arange(n), "note": 'a, "b"\nc'})
    table = table.astype({"late": str}).assign(gap=np.arange(n) * 1.0, site="Lyon")
    table.loc[1200, ["late", "gap", "site"]] = "<5", np.nan, "Genève"
    text = table.to_csv(index=False, lineterminator="\n").replace("\n1,701,", "\n,,,,\n1,701,")
    assert lk.read(saved(text.replace("\n", end).encode(encoding))).equals(table)


@pytest.mark.usefixtures("small_pieces")
@pytest.mark.parametrize(
    ("row", "words"), [("1,2,3,4", "4 fields"), ("1,2", "2 fields"), ('1,"2,3', "a quote")]
)
def test_damage_in_a_late_piece_is_refused_by_line(saved, row, words):
    text = "Trial 7\ny,x,z\n" + "0,1,2\n" * 900 + row + "\n" + "1,3,4\n" * 900
    with pytest.raises(lk.LogitkitError, match=f"line 903 .* {words}"):
        open_source(saved(text))


@pytest.mark.usefixtures("small_pieces")
def test_short_rows_are_judged_over_all_pieces(saved):
    text = "y,x,z\n" + ("0,1,2\n" * 500 + "1,3\n") * 2 + "0,1,2\n" * 500
    assert "rows ended early" in notes(lk.read(saved(text)))
    with pytest.raises(lk.LogitkitError, match="line 502 has 2 fields"):
        lk.read(saved(text + "0,1,\n"))


def test_a_damaged_archive_is_refused(saved):
    with pytest.raises(lk.LogitkitError, match="does not unpack"):
        lk.read(saved(gzip.compress(CLEAN.encode())[:-12], "a.csv.gz"))
