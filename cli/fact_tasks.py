"""Making facts one genome at a time, or one part of a large file, on all cores."""

import io
import logging
import pickle
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import replace
from functools import cache, partial
from itertools import chain, islice
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any, NamedTuple

lazy from joblib import cpu_count

from protlog.cli.shortcut import ABOUT_ONE_GENOME
from protlog.engine.workers import open_workers
from protlog.kb import contract
from protlog.kb.descriptors.classes import NO_CLASS
from protlog.kb.descriptors.excerpts import Directory, can_deal, deal
from protlog.kb.descriptors.genome import genome_names
from protlog.kb.descriptors.recipe import Recipe
from protlog.kb.descriptors.resources import Resources
from protlog.kb.errors import InputError, located
from protlog.kb.files import is_named_parquet, temporary_folder, writing
from protlog.kb.formats.parts import Part, cut_into_parts
from protlog.kb.formats.proteins import format_of, read_proteins
from protlog.kb.shelf import open_shelf
from protlog.kb.store import write_parts

# Sizes as stored. Less than the first is done before a worker has started.
_WORTH_WORKERS = 2 * 2**20
_READ_WHOLE = 8 * 2**20
_SHARED_FACT = re.compile(r"\n(?:is_a|subclass|label)\(.*")

log = logging.getLogger("protlog")


class _Task(NamedTuple):
    recipe: Recipe
    proteins: Path | Part
    options: dict[str, Any]
    strangers: frozenset[str] = frozenset()

    def result(self, resources: Resources, as_text: bool) -> Any:
        """A knowledge base, or its text."""
        given = self.proteins
        proteome = given.proteome() if isinstance(given, Part) else read_proteins(given)
        proteome.strangers = self.strangers
        kb = self.recipe.facts(proteome, resources, **self.options)
        if not as_text:
            return kb
        kb.write_to(text := io.StringIO())
        return text.getvalue()


def write_facts(
    recipe: Recipe,
    files: Sequence[Path],
    resources: Resources,
    output: Path | None,
    **options: Any,
) -> None:
    """`options` are further ones of `genome_facts`."""
    named = {p: {"genome": options.get("genome") or n} for p, n in genome_names(files).items()}
    tasks = chain.from_iterable(_tasks(_Task(recipe, p, options | named[p]), p) for p in files)
    first = list(islice(tasks, 2))
    tasks, jobs = chain(first, tasks), 1
    # A search or a scan takes all cores by itself.
    searches = recipe.hmm or (recipe.reference and not recipe.hits)
    if first[1:] and not searches and sum(map(_size, files)) >= _WORTH_WORKERS:
        jobs = recipe.threads or cpu_count()
    del first
    as_text = not is_named_parquet(output)
    parts = (
        (task.result(resources, as_text) for task in tasks)
        if jobs == 1
        else _in_workers(tasks, resources, jobs, as_text)
    )
    if options["labels"]:
        parts = _with_a_class(parts, options["labels"])
    if as_text:
        with writing(output) as out:
            out.writelines(_without_repeats(parts))
    else:
        write_parts(parts, output)


def _with_a_class(parts: Iterable[Any], labels: Path) -> Iterator[Any]:
    """One part may have none, so no part can tell that the labels are of no use."""
    found = False
    for part in parts:
        found |= "\nclass(" in part if isinstance(part, str) else len(part.rows(contract.CLASS)) > 0
        yield part
    if not found:
        raise InputError(NO_CLASS, labels)


def _without_repeats(texts: Iterable[str]) -> Iterator[str]:
    """Stock `swipl` would follow every copy of a link, and N copies make N^depth paths."""
    seen: set[str] = set()

    def once(line: re.Match[str]) -> str:
        is_new = line[0] not in seen
        seen.add(line[0])
        return line[0] if is_new else ""

    return (_SHARED_FACT.sub(once, text) for text in texts)


def _size(path: Path) -> float:
    return path.stat().st_size if path.is_file() else float("inf")


def _tasks(whole: _Task, path: Path) -> Iterator[_Task]:
    recipe, options = whole.recipe, whole.options
    given = {name: getattr(recipe, name) for name in ABOUT_ONE_GENOME}
    about = {name: file for name, file in (given | {"labels": options["labels"]}).items() if file}
    if (
        _size(path) < _READ_WHOLE
        or (kind := format_of(path)) in ("genbank", "gff")
        or not all(can_deal(*each) for each in about.items())
    ):
        yield whole
        return
    with open_shelf() as shelf:
        parts = cut_into_parts(path, kind == "uniprot", shelf)
        if parts[1:]:
            log.info(located(f"its facts are made in {len(parts)} parts", path))
        dealt = {}
        if about and parts[0].digest:
            directory = Directory(parts)
            dealt = {n: deal(n, f, recipe.hit_columns, directory, shelf) for n, f in about.items()}
        for number, part in enumerate(parts):
            excerpts: dict[str, Any] = {name: each.excerpt(number) for name, each in dealt.items()}
            labels = excerpts.pop("labels", options["labels"])
            yield _Task(
                replace(recipe, **excerpts),
                part.detached(),
                options | {"labels": labels},
                frozenset(chain(*(each.strangers(number) for each in dealt.values()))),
            )


def _in_workers(
    tasks: Iterable[_Task], resources: Resources, jobs: int, as_text: bool
) -> Iterator[Any]:
    """In the order of the tasks, of which only one waits for a worker."""

    def finished() -> Any:
        try:
            result, messages = started.popleft()()
        except BrokenExecutor:
            message = "a worker process died, perhaps for lack of memory. Give fewer --threads."
            raise InputError(message) from None
        for level, text in messages:
            log.log(level, text)
        return result

    started: deque[Callable[[], Any]] = deque()
    with temporary_folder() as folder, open_workers(jobs) as workers:
        (saved := Path(folder, "resources")).write_bytes(pickle.dumps(resources))
        for task in tasks:
            started.append(workers.submit(partial(_work, task, saved, as_text)))
            if len(started) > jobs:
                yield finished()
        while started:
            yield finished()


def _work(task: _Task, resources: Path, as_text: bool) -> tuple[Any, list[tuple[int, str]]]:
    """The messages go back too, so that they come in the order of the files."""
    log.handlers = [kept := BufferingHandler(10_000)]
    log.setLevel(logging.INFO)
    result = task.result(_loaded(resources), as_text)
    return result, [(each.levelno, each.getMessage()) for each in kept.buffer]


@cache
def _loaded(path: Path) -> Resources:
    resources: Resources = pickle.loads(path.read_bytes())
    return resources
