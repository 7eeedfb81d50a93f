"""The embedded genomes as fact files, with and without the mapping to GO."""

from pathlib import Path

from protlog.kb import contract, example
from protlog.kb.descriptors import genome_facts


def write_example(folder: Path) -> tuple[list[Path], list[Path]]:
    """The mapped files and the unmapped ones, each with the demo's test genome last."""
    mapped, unmapped = [], []
    for name, kb in example.example_facts([*example.TRAINING_GENOMES, example.TEST_GENOME]).items():
        mapped.append(folder / f"{name}.pl")
        kb.write(mapped[-1])
        # The example's reference has no keywords, so the mapping changes only the domains.
        plain = genome_facts(
            example.FOLDER / f"{name}.faa.xz", interpro=example.FOLDER / f"{name}.interpro.tsv.xz"
        )
        del kb.relations[contract.INTERPRO]
        kb.add("interpro", *zip(*plain.facts(contract.INTERPRO), strict=True))
        unmapped.append(folder / f"{name}.unmapped.pl")
        kb.write(unmapped[-1])
    return mapped, unmapped
