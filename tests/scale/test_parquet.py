"""Parquet tables as facts."""

import pandas as pd
import pytest

from protlog.engine.facts import load_facts
from protlog.kb.errors import InputError
from protlog.kb.terms import term_text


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


def test_facts_takes_many_genomes(protlog, write, tmp_path):
    genomes = write("one.faa", ">a\nMKVLEEF\n"), write("two.faa", ">b\nMLLPQEF\n")
    protlog("facts", *genomes, "--no-search", "-o", tmp_path / "kb.parquet")
    assert listed(load_facts(tmp_path / "kb.parquet"))["genome/2"] == ["[a, one]", "[b, two]"]
    assert list(pd.read_parquet(tmp_path / "kb.parquet" / "protein").protein) == ["a", "b"]
