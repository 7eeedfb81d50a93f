"""Parquet tables as facts."""

from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from protlog.engine.facts import load_facts
from protlog.kb import limits
from protlog.kb.errors import InputError
from protlog.kb.formats.parquet import parquet_text
from protlog.kb.terms import term_text

TABLE = "interpro.parquet"


def listed(kb):
    return {str(each): list(map(term_text, kb.facts(each))) for each in kb.relations}


def test_any_facts_come_back_as_they_were(write, tmp_path):
    text = r"""protein('it''s'). protein('é\n'). mm(a, 1). mm(b, 1.0). pI(a, 1.0e-7). pI(b, 7.0).
        class(a, 7). 'a/b'(f(x, [1, "s"]), 1.5NaN). p(1). p(1, 2). 'P'(99999999999999999999)."""
    kb = load_facts(write("kb.pl", text))
    for _ in range(2):
        kb.write(tmp_path / "kb.parquet")
    assert listed(load_facts(tmp_path / "kb.parquet")) == listed(kb)
    assert sorted(each.name for each in tmp_path.iterdir()) == ["kb.parquet", "kb.pl"]


def test_plain_tables_give_the_knowledge_base_that_prolog_gives(write, tmp_path):
    text = "protein(b). protein(a). mm(a, 1). pI(b, 1.0). likes(z, b). likes(y, 'é'). likes(z, b)."
    kb = load_facts(write("kb.pl", text))
    kb.write(tmp_path / "kb.parquet")
    again = load_facts(tmp_path / "kb.parquet")
    assert (listed(again), again.symbols.terms) == (listed(kb), kb.symbols.terms)
    table = tmp_path / "sequence.parquet"
    pd.DataFrame({"protein": ["a", "a"], "residues": ["MK", "ML"]}).to_parquet(table)
    with pytest.raises(InputError, match=r"sequence\.parquet:2: the id a has two different"):
        load_facts(table)


def test_tables_are_read_as_pandas_and_spark_save_them(tmp_path):
    (tmp_path / "interpro").mkdir()
    (tmp_path / "interpro" / "_SUCCESS").touch()
    for part, entry in ((10, "last"), (2, "first")):
        frame = pd.DataFrame({"entry": [entry, None], "id": [7, 8]}, index=[5, 3])
        frame.astype({"entry": "category"}).to_parquet(tmp_path / f"interpro/part.{part}.parquet")
    frame = pd.DataFrame({"x": [1, 2], "ph": [7.1, float("nan")], "protein": ["a", "b"]})
    frame.astype({"ph": "float32"}).to_parquet(tmp_path / "pI.snappy.parquet")
    pd.DataFrame({"a": ["x"], "b": [True]}).to_parquet(tmp_path / "data_source.parquet")
    assert listed(load_facts(tmp_path)) == {
        "interpro/2": ["['7', first]", "['7', last]"],
        "pI/2": ["[a, 7.1]"],
        "data_source/2": ["[x, true]"],
    }


def saved(frame, path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    frame.to_parquet(path, **options)


def linked(frame, folder):
    saved(frame, folder / ".blobs/abc")
    (folder / ".tables").mkdir()
    (folder / ".tables/part-0.parquet").symlink_to(folder / ".blobs/abc")
    (folder / "interpro").symlink_to(folder / ".tables")


def typed(kind):
    schema = pa.schema({"protein": pa.string(), "entry": kind})
    return lambda df, at: pq.write_table(pa.table(df).cast(schema), at / "interpro.parquet")


WAYS = {
    "named index": lambda df, at: saved(df.set_axis([*"pe"], axis=1).set_index("p"), at / TABLE),
    "ids as index": lambda df, at: saved(df.set_index("protein").rename_axis(None), at / TABLE),
    "capitals": lambda df, at: saved(df.iloc[:, ::-1].rename(columns=str.upper), at / TABLE),
    "numbered": lambda df, at: saved(df, at / "InterPro-1.parquet"),
    "by genome": lambda df, at: saved(df, at / "interpro/ecoli.pq"),
    "hive": lambda df, at: saved(df.assign(g=1), at / TABLE, partition_cols=["g"]),
    "hive argument": lambda df, at: saved(df, at / "interpro", partition_cols=["entry"]),
    "links": linked,
    "bytes": typed(pa.binary()),
    "views": typed(pa.string_view()),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_table_gives_the_same_facts_however_it_was_saved(tmp_path, way):
    WAYS[way](pd.DataFrame({"protein": [*"abc"], "entry": ["X/1", "Y", None]}), tmp_path)
    assert listed(load_facts(tmp_path)) == {"interpro/2": ["[a, 'X/1']", "[b, 'Y']"]}
    assert "".join(parquet_text(tmp_path)) == "interpro('a','X/1').\ninterpro('b','Y').\n"


def test_decimals_are_numbers_and_counts_stay_whole(tmp_path):
    saved(pd.DataFrame({"protein": ["a"], "ph": [Decimal("7.10")]}), tmp_path / "pI.parquet")
    saved(pd.DataFrame({"protein": [*"ab"], "segments": [2, None]}), tmp_path / "tm.parquet")
    assert listed(load_facts(tmp_path)) == {"pI/2": ["[a, 7.1]"], "tm/2": ["[a, 2]"]}


def test_a_table_that_expands_too_far_or_keeps_deleted_rows_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION", 1000)
    saved(pd.DataFrame({"x": ["M" * 2**23]}), tmp_path / "a.parquet", compression="zstd")
    with pytest.raises(InputError, match="expands to over 200 times"):
        load_facts(tmp_path)
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(InputError, match="Delta table"):
        load_facts(tmp_path)


@pytest.mark.parametrize(
    ("name", "columns", "message"),
    [
        ("class", {"protein": ["a"], "class": [1.1]}, "holds 1.1, not text"),
        ("mm", {"protein": ["a"], "daltons": ["12"]}, "holds '12', not numbers"),
        ("interpro", {"a": ["a"], "b": ["b"], "c": ["c"]}, "needs the columns protein, entry"),
        ("interpro", {"protein": ["a"], "entry": [["x", "y"]]}, "one row for each fact"),
    ],
)
def test_a_table_that_would_be_misread_is_refused(tmp_path, name, columns, message):
    pd.DataFrame(columns).to_parquet(tmp_path / f"{name}.parquet")
    with pytest.raises(InputError, match=f"{name}.parquet: .*{message}"):
        load_facts(tmp_path / f"{name}.parquet")


def test_a_damaged_table_is_refused_and_a_users_folder_is_kept(write, tmp_path):
    with pytest.raises(InputError, match=r"protein\.parquet: cannot read this as Parquet"):
        load_facts(write("protein.parquet", "PAR1 cut short"))
    (tmp_path / "mine.parquet").mkdir()
    mine = write("mine.parquet/notes.txt", "mine")
    with pytest.raises(InputError, match="holds what protlog did not write"):
        load_facts(write("kb.pl", "protein(a).")).write(mine.parent)
    assert mine.read_text() == "mine"


def test_facts_takes_many_genomes_and_tells_namesakes_apart(protlog, write, tmp_path):
    for folder in "xy":
        (tmp_path / folder).mkdir()
    names = {"a": "one.faa", "b": "x/protein.faa", "c": "y/protein.faa"}
    genomes = [write(name, f">{protein}\nMKVLEEF\n") for protein, name in names.items()]
    protlog("facts", *genomes, "--no-search", "-o", out := tmp_path / "kb.parquet")
    expected = ["[a, one]", "[b, 'x/protein']", "[c, 'y/protein']"]
    assert listed(load_facts(out))["genome/2"] == expected
    assert list(pd.read_parquet(out / "protein").protein) == ["a", "b", "c"]
