import random
import shutil
from math import log
from pathlib import Path

import pyhmmer
import pytest
from Bio import Align

from protlog.kb.descriptors import Resources, genome_facts
from protlog.kb.descriptors.homology import best_alignments, is_close
from protlog.kb.errors import InputError
from protlog.kb.example import FOLDER
from protlog.kb.formats.blast import read_hits
from protlog.kb.formats.fasta import read_fasta
from protlog.kb.formats.uniprot import read_reference
from protlog.kb.search.domains import scan
from protlog.kb.search.engines import Engine, search

LETTERS = "ACDEFGHIKLMNPQRSTVWY"
NO_DIAMOND = pytest.mark.skipif(not shutil.which("diamond"), reason="DIAMOND is not installed")
ENGINES = [Engine.EMBEDDED, pytest.param(Engine.DIAMOND, marks=NO_DIAMOND)]


def protein(chance, length):
    return "".join(chance.choices(LETTERS, k=length))


def mutated(chance, sequence, rate):
    def change(letter):
        return chance.choices(
            [chance.choice(LETTERS), "", letter + protein(chance, 3)], [30, 1, 1]
        )[0]

    return "".join(change(letter) if chance.random() < rate else letter for letter in sequence)


@pytest.fixture(scope="module")
def families():
    chance = random.Random(0)
    queries = {f"sp|q{n}|X": protein(chance, chance.randint(80, 500)) for n in range(12)}
    subjects = {
        f"{name}:{rate}": protein(chance, 20) + mutated(chance, sequence, rate)
        for name, sequence in queries.items()
        for rate in (0, 0.2, 0.45)
    }
    return queries, subjects | {f"decoy{n}": protein(chance, 300) for n in range(200)}


@pytest.mark.parametrize("engine", ENGINES)
def test_relatives_are_found_best_first_and_strangers_are_not(families, engine):
    found = [(hit.query, hit.subject) for hit in search(*families, engine)]
    assert found == [(name, f"{name}:{rate}") for name in families[0] for rate in (0, 0.2, 0.45)]


def test_scores_and_identities_are_those_of_biopythons_aligner(families):
    queries, subjects = families
    chance, long = random.Random(1), protein(random.Random(2), 7000)
    # One score needs more than 16 bits, and one alignment has a gap wider than the first band.
    queries = queries | {"long": long, "split": long[:150] + protein(chance, 120) + long[150:300]}
    subjects = subjects | {"long": long}
    aligner = Align.PairwiseAligner(scoring="blastp", mode="local")
    hits = search(queries, subjects, Engine.EMBEDDED)
    assert len(hits) == 38
    for hit in hits:
        best = aligner.align(queries[hit.query], subjects[hit.subject])[0]
        assert hit.bitscore == pytest.approx((0.267 * best.score - log(0.041)) / log(2), abs=0.06)
        assert hit.identity == pytest.approx(100 * best.counts().identities / best.length, abs=1.5)


def test_threads_and_batches_change_nothing(families, empty_cache, monkeypatch):
    whole = search(*families, Engine.EMBEDDED, threads=1)
    shutil.rmtree(empty_cache)
    monkeypatch.setattr("protlog.kb.search.embedded._QUERY_RESIDUES_PER_BATCH", 400)
    monkeypatch.setattr("protlog.kb.search.embedded._SUBJECT_RESIDUES_PER_TASK", 5000)
    assert search(*families, Engine.EMBEDDED, threads=3) == whole


def test_results_are_cached_by_content_and_not_by_name(families, monkeypatch):
    queries, subjects = families
    first = search(queries, subjects, Engine.EMBEDDED)
    monkeypatch.setattr("protlog.kb.search.embedded.align", lambda *_: 1 / 0)
    renamed = search(
        {name.upper(): each for name, each in queries.items()}, subjects, Engine.EMBEDDED
    )
    assert renamed == [hit._replace(query=hit.query.upper()) for hit in first]
    with pytest.raises(ZeroDivisionError):
        search(queries, subjects | {"decoy0": "MKLE"}, Engine.EMBEDDED)


@pytest.mark.parametrize("engine", ENGINES)
def test_odd_residues_and_tiny_sequences(engine):
    sequence = protein(random.Random(3), 150)
    odd = {"odd": sequence[:70] + "UO*JBZX" + sequence[77:], "tiny": "M", "unknown": "X" * 90}
    hits = search(odd, odd | {"plain": sequence}, engine)
    assert [(hit.query, hit.subject) for hit in sorted(hits)] == [("odd", "odd"), ("odd", "plain")]


def test_limits_and_a_missing_program_are_named(monkeypatch):
    with pytest.raises(InputError, match="giant has 100001 residues"):
        search({"giant": "M" * 100_001}, {"b": "MKLE"})
    monkeypatch.setenv("PATH", "")
    assert Engine.best_installed() is Engine.EMBEDDED
    with pytest.raises(InputError, match="DIAMOND is not installed"):
        search({"a": "MKLE"}, {"b": "MKLE"}, Engine.DIAMOND)


def test_the_embedded_search_finds_the_close_homologs_that_diamond_found():
    queries = {each.id: each.sequence for each in read_fasta(FOLDER / "l_lactis.faa.xz")[::15]}
    hits = search(queries, read_reference(FOLDER / "reference.tsv.xz").sequences, Engine.EMBEDDED)
    theirs = best_alignments(read_hits(FOLDER / "l_lactis.hits.tsv.xz"))
    close = {pair for pair, hit in theirs.items() if is_close(hit) and hit.query in queries}
    assert len(close) > 300
    assert len(close & best_alignments(hits).keys()) >= 0.99 * len(close)


def test_a_search_leaves_out_a_proteins_own_entry_and_records_its_engine(write):
    chance = random.Random(4)
    sequence = protein(chance, 200)
    table = (
        f"Entry\tKeywords\tSequence\nA\tOwn\t{sequence}\nB\tKin\t{mutated(chance, sequence, 0.2)}\n"
    )
    arguments = write("p.faa", f">p\n{sequence}\n"), Resources.read(reference=write("r.tsv", table))
    kb = genome_facts(*arguments, engine=Engine.EMBEDDED)
    assert kb.frame("blastmatchSw").to_numpy().tolist() == [["p", "Kin", 1.0]]
    evidence = dict(kb.frame("evidence").to_numpy())
    assert evidence["blastmatchSw"] == "embedded 1, r.tsv"
    assert len(genome_facts(*arguments, keep_own_entries=True).frame("blastmatchSw")) == 2


def test_a_scan_applies_each_familys_own_gathering_cut_off(profiles):
    path, members = profiles(gathering=(50, 10_000))
    assert scan(members | {"other": protein(random.Random(5), 200)}, path) == [("m0", "PF00000")]
    path, members = profiles(gathering=(None, 50))
    assert scan(members, path) == [("m0", "PF00000"), ("m1", "PF00001")]


def test_a_scan_gives_entries_only_through_a_list_of_members(profiles, write):
    path, members = profiles()
    fasta = write("p.faa", "".join(f">{name}\n{each}\n" for name, each in members.items()))
    bare = genome_facts(fasta, Resources.read(hmm=path))
    assert len(bare.frame("signature")) == 2
    assert "interpro" not in set(bare.frame("evidence").kind)
    terms = write("members.csv", "pfam,interpro\nPF00001,IPR000009\n")
    kb = genome_facts(fasta, Resources.read(hmm=path, terms=[terms]))
    assert kb.frame("interpro").to_numpy().tolist() == [["m1", "IPR000009"]]


def test_a_scan_agrees_with_hmmsearchs_own_table():
    folder = Path(pyhmmer.__file__).parent / "tests" / "data"
    table = folder / "tables" / "PF02826.domtbl"
    if not table.exists():
        pytest.skip("this pyhmmer comes without its test data")
    proteins = read_fasta(folder / "seqs" / "938293.PRJEB85.HG003687.faa")
    rows = [line.split() for line in table.read_text().splitlines() if line[0] != "#"]
    expected = {(row[0], "PF02826") for row in rows if min(float(row[7]), float(row[13])) >= 25.1}
    found = scan({each.id: each.sequence for each in proteins}, folder / "hmms/txt/PF02826.hmm")
    assert set(found) == expected != set()


@pytest.mark.parametrize("cut", [0, 10, 3000, -20])
def test_a_file_of_profiles_that_is_cut_short_is_refused(profiles, cut):
    path, members = profiles()
    path.write_bytes(path.read_bytes()[:cut])
    with pytest.raises(InputError, match=r"families\.hmm: .*profiles"):
        scan(members, path)
