"""The facts about coiled coils, disorder and secondary structure."""

from protlog.kb.descriptors.builder import Builder
from protlog.kb.files import FilePath
from protlog.kb.formats.interpro import Domains
from protlog.kb.formats.structure import read_secondary


def add_regions(builder: Builder, domains: Domains, path: FilePath) -> None:
    """A scan lists only the proteins in which it found a region, so the others have none."""
    for kind, listed in domains.regions.items():
        counts = {builder.ids.find(theirs): count for theirs, count in listed.items()}
        builder.add(kind, ((protein, counts.get(protein, 0)) for protein in builder.rank), path)


def add_secondary(builder: Builder, path: FilePath) -> None:
    listed = read_secondary(path)
    found = {ours: listed[theirs] for theirs, ours in builder.ids.match(listed, path).items()}
    builder.check_lengths({protein: each.length for protein, each in found.items()}, path)
    facts = ((p, found[p].helical, found[p].extended) for p in builder.rank if p in found)
    builder.add("secondary", facts, path)
