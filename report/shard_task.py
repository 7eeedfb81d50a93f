"""What a worker does with one shard. It imports little, so that workers start quickly."""

import io
import json
import threading
from datetime import date
from typing import NamedTuple

from protlog.engine.pairs import Search
from protlog.engine.rules import NO_FACTS, Annotator, RulesText
from protlog.engine.session import source_file
from protlog.engine.survey import Survey
from protlog.kb.terms import Predicate
from protlog.report.exports.export import calls_or_scores, export
from protlog.report.exports.settings import ExportSettings, Format
from protlog.report.predictions import write_rows
lazy from protlog.report.exports.gaf import gaf_lines

_thread = threading.local()


class Rules(NamedTuple):
    """All that a worker can load before any facts are read."""

    text: RulesText
    threshold: float | None
    precision: float | None
    time_limit: float

    def opened(self) -> Annotator:
        settings = self._asdict()
        return Annotator(settings.pop("text"), NO_FACTS, any_evidence=True, **settings)


class Job(NamedTuple):
    """All that the shards of one run have in common. Workers need none of the user's files."""

    rules: Rules
    shared: str
    own: tuple[Predicate, ...]
    format_: Format
    settings: ExportSettings
    today: date
    search: Search


def annotate_shard(job: Job, facts: bytes) -> bytes:
    """The numbers of proteins with a class and in all, a newline, and this part of the output."""
    annotator = _annotator(job)
    session = annotator.session
    made = annotator.pair_evidence.predicates if annotator.pair_evidence else ()
    session.call("session", "forget", tuple(each.as_term() for each in {*job.own, *made}))
    with source_file() as path:
        path.write_bytes(facts)
        session.load_source(path, "", "lists")
    annotator.examples = annotator.loaded_examples()
    annotator.compare(job.search)
    called = _write_part(job, annotator, out := io.StringIO())
    return f"{called} {len(annotator.examples)}\n{out.getvalue()}".encode()


def _write_part(job: Job, annotator: Annotator, out: io.StringIO) -> int:
    least = job.rules.threshold or 0
    if job.format_ in (Format.CAFA, Format.JSONL):  # which have no header
        return export(Survey(annotator), job.format_, out, least=least)
    rows = calls_or_scores(annotator, job.format_, least)
    if job.format_ is Format.TSV:
        write_rows(rows, out)
    elif job.format_ is Format.GAF:
        out.write(json.dumps(list(gaf_lines(rows, Survey(annotator), job.settings, job.today))))
    else:
        out.write(json.dumps(rows))
    return len({row.protein for row in rows if row.class_})


def prepare(rules: Rules) -> None:
    """Load the rules, which this thread keeps from one shard to the next."""
    if getattr(_thread, "rules", None) != rules:
        release()
        annotator = rules.opened()
        annotator.threads = 1
        vars(_thread).update(annotator=annotator, rules=rules, job=None)


def release() -> None:
    if annotator := vars(_thread).get("annotator"):
        vars(_thread).clear()
        annotator.close()


def _annotator(job: Job) -> Annotator:
    if getattr(_thread, "job", None) not in (None, job):
        release()
    prepare(job.rules)
    annotator: Annotator = _thread.annotator
    if not _thread.job:
        _thread.job = "half loaded"
        annotator.session.load_text(job.shared, "the shared facts", "facts")
        _thread.job = job
    return annotator
