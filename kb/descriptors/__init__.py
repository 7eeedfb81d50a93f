"""From sequences, hits and domains to facts."""

from protlog.kb.descriptors.genome import genome_facts
from protlog.kb.descriptors.resources import Resources

__all__ = ["Resources", "genome_facts"]
