"""Running rules on a genome that is not yet a fact file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from protlog.cli.options import refuse_overwriting
from protlog.engine.evidence import missing_evidence, training_of
from protlog.engine.pairs import Search, without_prototypes
from protlog.engine.rules import Annotator, RulesText
from protlog.kb.errors import InputError
from protlog.kb.files import read_text, temporary_folder
from protlog.kb.formats.proteins import format_of
lazy from protlog.engine.facts import load_facts
lazy from protlog.kb.descriptors.genome import genome_names
lazy from protlog.kb.descriptors.recipe import Recipe
lazy from protlog.kb.store import KnowledgeBase

_FACT_SUFFIXES = {".pl", ".kb", ".arff", ".parquet"}
_GENOME_SUFFIXES = set(".faa .fa .fasta .pep .gb .gbk .gbff .embl .gff .gff3".split())
ABOUT_ONE_GENOME = ("hits", "interpro", "genes", "tm", "secondary")


class Settings(NamedTuple):
    """The options of an `Annotator`."""

    threshold: float | None
    any_evidence: bool
    trust: bool
    time_limit: float
    precision: float | None = None


@contextmanager
def open_annotator(
    rules: Path,
    files: list[Path],
    known: dict[str, Any],
    settings: Settings,
    save_facts: Path | None = None,
    output: Path | None = None,
    only: str | None = None,
) -> Iterator[Annotator]:
    """`known` holds the fields of a `Recipe`."""
    with (
        as_fact_files(rules, files, known, settings, save_facts, output) as fact_files,
        annotator_of(rules, fact_files, settings, search_of(known), save_facts, only) as annotator,
    ):
        yield annotator


def search_of(known: dict[str, Any]) -> Search:
    return Search(known.get("engine"), known.get("threads"))


@contextmanager
def as_fact_files(
    rules: Path,
    files: list[Path],
    known: dict[str, Any],
    settings: Settings,
    save_facts: Path | None,
    output: Path | None,
) -> Iterator[list[Path]]:
    """The files, with each genome replaced by its facts."""
    genomes = list(dict.fromkeys(filter(is_genome, files)))
    _check_options(genomes, known)
    outputs = [output, save_facts]
    for each in outputs:
        refuse_overwriting(each, [rules, *files])
    if output and save_facts and output.resolve() == save_facts.resolve():
        raise InputError("-o and --save-facts name the same file. Give each its own.", output)
    with temporary_folder() as folder:
        made = {path: Path(folder, str(n), f"{path.stem}.pl") for n, path in enumerate(genomes)}
        if made:
            _make_facts(rules, made, known, settings, outputs, alone=set(files) == made.keys())
        yield [made.get(path, path) for path in files]


@contextmanager
def annotator_of(
    rules: Path,
    fact_files: list[Path],
    settings: Settings,
    search: Search,
    save_facts: Path | None,
    only: str | None = None,
) -> Iterator[Annotator]:
    with Annotator(rules, fact_files, search=search, only=only, **settings._asdict()) as annotator:
        if save_facts:
            _save_facts(annotator, fact_files, save_facts)
        yield annotator


def _save_facts(annotator: Annotator, fact_files: list[Path], path: Path) -> None:
    kb = load_facts(fact_files)
    if annotator.pair_evidence and annotator.pair_facts is not None:
        for stale in annotator.pair_evidence.predicates:
            kb.relations.pop(stale, None)
        kb.extend(annotator.pair_facts)
    kb.write(path)


def is_genome(path: Path) -> bool:
    """A damaged genome goes by its name, so that its own reader says what is wrong with it."""
    suffixes = set(map(str.lower, path.suffixes[-2:]))
    if suffixes & _FACT_SUFFIXES and not suffixes & _GENOME_SUFFIXES:
        return False
    kind = format_of(path)
    return kind != "facts" if kind else bool(suffixes & _GENOME_SUFFIXES)


def _check_options(genomes: list[Path], known: dict[str, Any]) -> None:
    for name in (name for name in known if known[name] and name not in Search._fields):
        option = f"--{name.replace('_', '-')}"
        if not genomes:
            raise InputError(f"{option} adds nothing to a fact file. Give it to `protlog facts`.")
        if len(genomes) > 1 and name in ABOUT_ONE_GENOME:
            raise InputError(
                f"{option} describes one genome, and the others would read as if nothing had been "
                "found. Give one genome at a time."
            )


def _make_facts(
    rules: Path,
    targets: dict[Path, Path],
    known: dict[str, Any],
    settings: Settings,
    outputs: list[Path | None],
    alone: bool,
) -> None:
    """Unless the genomes are `alone`, fact files may hold the evidence that they lack."""
    # With no proteins to judge, this checks the rules and settings before any slow step.
    lenient = settings._replace(any_evidence=True)
    text = RulesText(without_prototypes(read_text(rules)), str(rules))
    with Annotator(text, KnowledgeBase().select([]), **lenient._asdict()) as trial:
        tested, learned, optional = training_of(trial.session)
    recipe = Recipe(**known)
    # Reading GO and its mappings would be in vain where no domain or homolog can have a term.
    is_bare = all(optional <= recipe.cannot_give(path) for path in targets)
    if tested or not (optional and is_bare) or "hmm" in learned or recipe.reference:
        recipe = recipe.as_in_training(tested | optional, learned)
    for each in outputs:
        refuse_overwriting(each, recipe.files)
    for path in targets if alone and not settings.any_evidence else ():
        for name in sorted(tested & recipe.cannot_give(path)):
            raise missing_evidence(name).at(path)
    resources = recipe.resources()
    for path, name in genome_names(list(targets)).items():
        targets[path].parent.mkdir()
        recipe.facts(path, resources, genome=name).write(targets[path])
