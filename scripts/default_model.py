"""Learn the model that ships as `default`."""

import gzip

from protlog.kb import example
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import compound
from protlog.learners.rules_file import rules_text
from protlog.learners.transfer import DEFAULT_MODEL
from protlog.learners.transfer.estimator import TransferClassifier

kb = KnowledgeBase.joined(example.example_facts(example.TRAINING_GENOMES).values())
model = TransferClassifier().fit(kb).model_
# With these records, annotating a FASTA file would search the reference as well.
searches = [compound("evidence", kind) for kind in ("blastmatchGo", "reference", "search")]
model.context.record = [each for each in model.context.record if each[0] not in searches]
DEFAULT_MODEL.write_bytes(gzip.compress(rules_text(model).encode(), mtime=0))
