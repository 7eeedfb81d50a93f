"""Four bacterial genomes, embedded for the demo. NOTICE.md gives their sources."""

from collections.abc import Iterable
from pathlib import Path

from protlog.kb.descriptors import Resources, genome_facts
from protlog.kb.store import KnowledgeBase

FOLDER = Path(__file__).parent
TRAINING_GENOMES = ("b_subtilis", "l_innocua", "h_pylori")
TEST_GENOME = "l_lactis"


def data_files() -> list[Path]:
    """The raw files and their notice, without this package's code."""
    return sorted(path for path in FOLDER.iterdir() if path.suffix in (".xz", ".tsv", ".md"))


def example_facts(genomes: Iterable[str]) -> dict[str, KnowledgeBase]:
    """The facts of each named genome, with every descriptor and its labels."""
    resources = Resources.read(
        reference=FOLDER / "reference.tsv.xz",
        hierarchy=FOLDER / "hierarchy.tsv",
        go=FOLDER / "go.obo.xz",
        mappings=[FOLDER / "interpro2go.xz"],
        terms=[FOLDER / "pfam2interpro.tsv.xz"],
    )
    return {
        genome: genome_facts(
            FOLDER / f"{genome}.faa.xz",
            resources,
            hits=FOLDER / f"{genome}.hits.tsv.xz",
            interpro=FOLDER / f"{genome}.interpro.tsv.xz",
            labels=FOLDER / f"{genome}.labels.tsv",
        )
        for genome in genomes
    }
