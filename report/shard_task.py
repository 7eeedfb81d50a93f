"""What a worker does with one shard. It imports little, so that workers start quickly."""

import io
import json
import threading
from typing import NamedTuple

from protlog.engine.pairs import Search
from protlog.engine.rules import NO_FACTS, Annotator, RulesText
from protlog.engine.session import source_file
from protlog.kb.terms import Predicate
from protlog.report.exports.export import calls_or_scores
from protlog.report.exports.settings import Format

_thread = threading.local()


class Job(NamedTuple):
    """All that the shards of one run have in common. Workers need none of the user's files."""

    rules: RulesText
    shared: str
    own: tuple[Predicate, ...]
    format_: Format
    threshold: float | None
    precision: float | None
    time_limit: float
    search: Search


def annotate_shard(job: Job, facts: bytes) -> bytes:
    """The numbers of proteins with a class and in all, a newline, and this part of the output."""
    annotator = _annotator(job)
    session = annotator.session
    made = annotator.pair_evidence.predicates if annotator.pair_evidence else ()
    session.call("session", "forget", tuple(each.as_term() for each in {*job.own, *made}))
    with source_file() as path:
        path.write_bytes(facts)
        session.load_source(path, "", "facts")
    annotator.examples = annotator.loaded_examples()
    annotator.compare(job.search)
    rows = list(calls_or_scores(annotator, job.format_, job.threshold or 0))
    out = io.StringIO()
    print(len({row.protein for row in rows if row.class_}), len(annotator.examples), file=out)
    if job.format_ is Format.CAFA:
        from protlog.report.exports.cafa import write_cafa

        write_cafa(rows, out)
    elif job.format_ is Format.TSV:
        from protlog.report.predictions import write_rows

        write_rows(rows, out)
    else:
        out.write(json.dumps(rows))
    return out.getvalue().encode()


def release() -> None:
    """Close the rules that this thread keeps loaded from one shard to the next."""
    if kept := vars(_thread).pop("kept", None):
        kept[1].close()


def _annotator(job: Job) -> Annotator:
    if getattr(_thread, "kept", [None])[0] != job:
        release()
        annotator = Annotator(
            job.rules,
            NO_FACTS,
            threshold=job.threshold,
            precision=job.precision,
            time_limit=job.time_limit,
            any_evidence=True,
        )
        annotator.threads = 1
        annotator.session.load_text(job.shared, "the shared facts", "facts")
        _thread.kept = job, annotator
    kept: Annotator = _thread.kept[1]
    return kept
