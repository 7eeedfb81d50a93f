import random
from fractions import Fraction

import pandas as pd
import pytest

from protlog.engine.facts import load_facts
from protlog.kb.errors import InputError
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Compound, Predicate, String, term_text

CHARACTERS = "aZ_09 '\"\\|,.%()[]{}:-+*/\t\n\r\0\x1b\x7f\xa0éÉß日\u2028\ufeff😀"


def random_term(rng, depth=2):
    text = "".join(rng.choices(CHARACTERS, k=rng.randint(0, 4)))
    options = [text, text, String(text), rng.choice(["is", "mod", "[]", "{}", "table", "1.10"])]
    options += [rng.randint(-9, 9), 10**30, rng.uniform(-1, 1) * 10 ** rng.randint(-30, 30)]
    options += [Fraction(-1, 3), float("inf"), ()]
    if depth:
        inner = tuple(random_term(rng, depth - 1) for _ in range(rng.randint(1, 2)))
        options += [inner, Compound(rng.choice([text, "-", "<", ",", "{}"]), inner)]
    return rng.choice(options)


def test_any_ground_term_survives_the_trip(tmp_path):
    rng = random.Random(0)
    terms = [random_term(rng) for _ in range(5000)]
    kb = KnowledgeBase()
    kb.add("holds", terms)
    kb.write(tmp_path / "terms.pl.xz")
    back = [term for (term,) in load_facts(tmp_path / "terms.pl.xz").facts(Predicate("holds", 1))]
    assert list(map(term_text, back)) == list(map(term_text, terms))


def test_terms_that_do_not_unify_stay_apart(write):
    kb = load_facts(
        write("f.pl", "f(1). f(1.0). f('1'). f(\"1\"). f([1]). f([1.0]). f([]). f('[]').")
    )
    assert len(set(kb.rows(Predicate("f", 1))[:, 0])) == 8


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_fact_files_as_editors_save_them(tmp_path, encoding):
    path = tmp_path / "f.pl"
    path.write_bytes("% café\r\n\r\nlabel(a, 'Protéine').\r\n".encode(encoding))
    assert load_facts(path).frame("label").to_numpy().tolist() == [["a", "Protéine"]]


def test_a_dict_is_refused_rather_than_misread(write):
    with pytest.raises(InputError, match="holds a dict"):
        load_facts(write("f.pl", "f(t{a: 1})."))


def test_frames_keep_ids_as_text():
    kb = KnowledgeBase.from_frames({"mm": pd.DataFrame({"id": [7, 8], "mass": [10.5, None]})})
    assert list(kb.facts(Predicate("mm", 2))) == [("7", 10.5)]
    with pytest.raises(InputError, match=r"1\.10 becomes 1\.1"):
        KnowledgeBase.from_frames({"class": pd.DataFrame({"id": ["a"], "class": [1.10]})})
