import lzma

from protlog.engine.facts import load_facts
from protlog.evaluation.descriptors import descriptor_counts
from protlog.evaluation.example import write_example
from protlog.kb.example import FOLDER


def test_the_unmapped_example_has_the_entries_of_the_raw_file(tmp_path):
    mapped, unmapped = (descriptor_counts(load_facts(each[-1])) for each in write_example(tmp_path))
    lines = (
        lzma.decompress((FOLDER / "l_lactis.interpro.tsv.xz").read_bytes()).decode().splitlines()
    )
    entries = {line.split("\t")[11] for line in lines} - {"-"}
    assert unmapped["interpro_entries"] == len(entries) > mapped["interpro_entries"]
    assert mapped["go_terms"] > unmapped["go_terms"]
