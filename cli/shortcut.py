"""Running rules on a genome that is not yet a fact file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from protlog.cli.options import refuse_overwriting
from protlog.engine.evidence import missing_evidence, read_training
from protlog.engine.rules import Annotator
from protlog.kb.errors import InputError
from protlog.kb.formats.proteins import format_of


@contextmanager
def open_annotator(
    rules: Path,
    files: list[Path],
    known: dict[str, Any],
    *,
    save_facts: Path | None = None,
    output: Path | None = None,
    **settings: Any,
) -> Iterator[Annotator]:
    """`known` holds the fields of a `Recipe`, and `settings` the options of an `Annotator`."""
    genomes = [path for path in files if format_of(path) not in ("facts", None)]
    named = [
        each for value in known.values() for each in (value if isinstance(value, list) else [value])
    ]
    inputs = [rules, *files, *(each for each in named if isinstance(each, Path))]
    refuse_overwriting(output, inputs)
    refuse_overwriting(save_facts, inputs)
    if output and save_facts and output.resolve() == save_facts.resolve():
        raise InputError("-o and --save-facts name the same file. Give each its own.", output)
    if not genomes and (unused := [name for name in known if known[name] and name != "threads"]):
        option = f"--{unused[0].replace('_', '-')}"
        raise InputError(f"{option} adds nothing to a fact file. Give it to `protlog facts`.")
    with TemporaryDirectory(prefix="protlog-") as folder:
        made = {path: Path(folder, str(n), f"{path.name}.pl") for n, path in enumerate(genomes)}
        if made:
            _make_facts(rules, made, known, settings)
        fact_files = [made.get(path, path) for path in files]
        with Annotator(rules, fact_files, **settings) as annotator:
            if save_facts:
                from protlog.engine.facts import load_facts

                load_facts(fact_files).write(save_facts)
            yield annotator


def _make_facts(
    rules: Path, targets: dict[Path, Path], known: dict[str, Any], settings: dict[str, Any]
) -> None:
    from protlog.kb.descriptors.recipe import Recipe
    from protlog.kb.store import KnowledgeBase

    # With no proteins to judge, this checks the rules and settings before any slow step.
    Annotator(rules, KnowledgeBase().select([]), **settings | {"any_evidence": True}).close()
    tested, learned = read_training(rules, settings["trust"])
    recipe = Recipe(**known).as_in_training(tested, learned)
    for path in () if settings["any_evidence"] else targets:
        kind = format_of(path)
        given = recipe.interpro or kind == "uniprot"
        available = {
            "interpro": given or (recipe.hmm and (recipe.terms or recipe.mapping)),
            "signature": given or recipe.hmm,
            "gene": recipe.genes or kind in ("genbank", "gff"),
        }
        for name in sorted(tested & available.keys()):
            if not available[name]:
                raise missing_evidence(name).at(path)
    resources = recipe.resources()
    for path, target in targets.items():
        target.parent.mkdir()
        recipe.facts(path, resources).write(target)
