import pandas as pd
import pytest

from protlog.kb.example import FOLDER, TEST_GENOME, TRAINING_GENOMES, data_files, example_facts


@pytest.fixture(scope="module")
def genomes():
    return example_facts([*TRAINING_GENOMES, TEST_GENOME])


def test_every_genome_has_its_proteins_labels_and_evidence(genomes):
    assert [len(kb) for kb in genomes.values()] == [4112, 3043, 1576, 2267]
    for name, kb in genomes.items():
        labels = pd.read_csv(FOLDER / f"{name}.labels.tsv", sep="\t", dtype=str)
        assert sorted(kb.frame("class").to_numpy().tolist()) == sorted(labels.to_numpy().tolist())
        assert set(kb.frame("genome").genome) == {name}
        kinds = {"genome", "pI", "mm", "tm", "blastmatchGo", "interpro", "signature", "is_a"}
        kinds |= {"search", "reference", "go", "mapping", "terms", "entry_go"}
        assert set(kb.frame("evidence").kind) == kinds
        assert {*kb.frame("interpro").entry, *labels["class"]} <= set(kb.frame("label").id)


def test_go_fractions_agree_with_a_pandas_reading(genomes):
    hits = pd.read_csv(FOLDER / f"{TEST_GENOME}.hits.tsv.xz", sep="\t", header=None)
    lengths = hits[[12, 13]]
    similar = 5 * lengths.min(axis=1) >= 4 * lengths.max(axis=1)
    close = hits[(hits[2] > 50) & (hits[10] < 1e-4) & similar].drop_duplicates([0, 1])
    reference = pd.read_csv(FOLDER / "reference.tsv.xz", sep="\t", index_col=0)
    terms = close.assign(term=close[1].map(reference["Gene Ontology IDs"].str.split("; ")))
    counts = terms.explode("term").groupby([0, "term"]).size()
    sizes = close[0].value_counts()
    expected = {(protein, term): n / sizes[protein] for (protein, term), n in counts.items()}
    found = genomes[TEST_GENOME].frame("blastmatchGo").set_index(["protein", "term"]).fraction
    assert found.to_dict() == pytest.approx(expected, abs=1e-4)


def test_the_raw_files_come_with_their_notice():
    names = {path.name for path in data_files()}
    assert {"NOTICE.md", "hierarchy.tsv", "l_lactis.faa.xz"} <= names
    assert "__init__.py" not in names
