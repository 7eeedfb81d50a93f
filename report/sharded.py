"""Annotating facts of any size, a shard at a time, on all cores or on a Dask cluster."""

import json
import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from contextvars import ContextVar
from datetime import date
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, TextIO
lazy from importlib.metadata import version

lazy from joblib import cpu_count

from protlog.engine.evidence import check_evidence
from protlog.engine.limits import DEFAULT_TIME_LIMIT
from protlog.engine.locality import plan_shards
from protlog.engine.pairs import Search
from protlog.engine.rules import RulesText
from protlog.engine.session import is_arff
from protlog.kb.files import FilePath, is_named_compressed, is_parquet, read_text, writing
from protlog.report.exports.export import checked
from protlog.report.exports.settings import ExportSettings, Format
from protlog.report.predictions import write_parquet, write_predictions
from protlog.report.shard_task import Job, Rules, annotate_shard, prepare, release
lazy from protlog.engine.shards import Sources
lazy from protlog.engine.workers import Progress, open_workers
lazy from protlog.kb.cache import scratch_folder
lazy from protlog.kb.progress import progress
lazy from protlog.kb.search.engines import Engine
lazy from protlog.report.exports.gaf import write_gaf

log = logging.getLogger(__name__)

_WITH_PROOFS = Format.JSONL, Format.GAF
FORMATS = Format.TSV, Format.PARQUET, Format.CAFA, *_WITH_PROOFS
_PROTEINS_PER_SHARD, _PROTEINS_PER_SLOW_SHARD = 60_000, 2_000
# Below these sizes, one process with a thread for each core is quicker, and needs under 1 GB.
_LARGE_TEXT, _LARGE_TABLES = 64 * 2**20, 2**20
_USUAL_EXPANSION = 10


class Sharding(NamedTuple):
    """`jobs` is the number of worker processes, and `size` that of the proteins in a shard."""

    jobs: int | None = None
    size: int | None = None
    scheduler: str | None = None

    def suits(self, files: Iterable[FilePath]) -> bool:
        """Whether shards were asked for, or the files are large enough to gain by them."""
        return bool(self.size or self.scheduler) or sum(map(_weight, map(Path, files))) > 1


class Tally(NamedTuple):
    called: int
    proteins: int


def annotate_in_shards(
    rules: FilePath,
    files: Sequence[FilePath],
    output: FilePath | None,
    format_: Format = Format.TSV,
    sharding: Sharding = Sharding(),  # noqa: B008
    *,
    threshold: float | None = None,
    precision: float | None = None,
    any_evidence: bool = False,
    time_limit: float = DEFAULT_TIME_LIMIT,
    search: Search = Search(),  # noqa: B008
    settings: ExportSettings = ExportSettings(),  # noqa: B008
) -> Tally | None:
    """Write what one `Annotator` of all the files would give.

    Returns None, having written nothing, if shards might change an answer.
    """
    if format_ not in FORMATS or any(map(is_arff, files)):
        return None

    settings, jobs = checked(format_, settings, reviewed=False), sharding.jobs or cpu_count()
    loadable = Rules(RulesText(read_text(rules), str(rules)), threshold, precision, time_limit)
    with ExitStack() as stack:
        folder, workers = stack.enter_context(scratch_folder()), None
        # Where every worker is likely to have work, they start while this process prepares.
        if not (sharding.scheduler or sharding.size or "\npair_evidence(" in loadable.text.text):
            workers = stack.enter_context(open_workers(jobs))
            for _ in range(jobs):
                workers.submit(partial(prepare, loadable))
        checker = stack.enter_context(loadable.opened())
        if not (plan := plan_shards(checker.session, format_ in _WITH_PROOFS)):
            return None
        if sharding.scheduler:
            workers = stack.enter_context(open_workers(jobs, sharding.scheduler))

        with _WithoutPandas():
            sources = Sources(checker.session, plan, files, Path(folder))
            if not sources.divisible:
                return None
            checker.loaded_examples()
            if not any_evidence:
                check_evidence(checker.session)
            if sharding.size:
                shards = sources.cut(sharding.size)
            elif checker.pair_evidence or format_ in _WITH_PROOFS:
                shards = sources.cut(_PROTEINS_PER_SLOW_SHARD)
            else:  # by the cores, and not the jobs, so that a run resumes with other jobs
                shards = sources.cut(_PROTEINS_PER_SHARD, cpu_count())
        jobs = min(jobs, len(shards))
        if checker.pair_evidence:
            search = _settled(search, 1 if jobs > 1 or sharding.scheduler else None)
        own = tuple(sorted(plan.own))
        job = Job(loadable, sources.shared, own, format_, settings, date.today(), search)
        tallies: list[Tally] = []

        def bodies(results: Iterable[bytes]) -> Iterator[str]:
            for result in results:
                counts, _, body = result.decode().partition("\n")
                tallies.append(Tally(*map(int, counts.split())))
                bar.update()
                yield body

        run = Progress(workers or stack.enter_context(open_workers(jobs)))
        bar = stack.enter_context(progress("shards", len(shards)))
        stack.callback(release)
        with writing(output) as out:
            _write(bodies(run.results(_tasks(job, shards))), job, out)
    run.forget()
    if run.resumed:
        log.info(f"{run.resumed} of {len(shards)} shards were finished by an earlier run.")
    return Tally(*map(sum, zip(*tallies, strict=True)))


class _WithoutPandas:
    """Arrow imports pandas to look at any Python value, which would keep every worker waiting."""

    _within = ContextVar("within", default=False)  # other threads of a program may import it

    def __enter__(self) -> None:
        self._within.set(True)
        sys.meta_path.insert(0, self)

    def __exit__(self, *_: object) -> None:
        sys.meta_path.remove(self)
        self._within.set(False)

    def find_spec(self, fullname: str, *_: object, **__: object) -> None:
        if fullname == "pandas" and self._within.get():
            raise ModuleNotFoundError(fullname)


def _settled(search: Search, threads: int | None) -> Search:
    """Every worker must use the same engine, whatever is installed beside it."""
    return Search(search.engine or Engine.best_installed(), search.threads or threads)


def _tasks(job: Job, shards: list[Path]) -> Iterator[tuple[str, Callable[[], bytes]]]:
    decisive = job._replace(
        rules=job.rules._replace(text=RulesText(job.rules.text.text), time_limit=0),
        today=job.today if job.format_ is Format.GAF else date.min,
        search=Search(job.search.engine),
    )
    common = sha256(repr((version("protlog"), decisive)).encode()).digest()
    for path in shards:
        facts = path.read_bytes()
        path.unlink()
        yield sha256(common + facts).hexdigest(), partial(annotate_shard, job, facts)


def _write(bodies: Iterator[str], job: Job, out: TextIO) -> None:
    listed = (each for body in bodies for each in json.loads(body))
    if job.format_ is Format.PARQUET:
        write_parquet(listed, out)
    elif job.format_ is Format.GAF:
        write_gaf(listed, out, job.settings, job.today)
    else:
        if job.format_ is Format.TSV:
            write_predictions((), out)
        out.writelines(bodies)


def _weight(path: Path) -> float:
    """A file's size, as a share of what is large."""
    files = filter(is_parquet, path.rglob("*")) if path.is_dir() else [path]
    size = sum(each.stat().st_size for each in files if each.is_file())
    if is_parquet(path):
        return size / _LARGE_TABLES
    return size * (_USUAL_EXPANSION if is_named_compressed(path) else 1) / _LARGE_TEXT
