"""`protlog facts`: from a genome's proteins, and what is known of them, to a fact file."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from protlog.cli.inputs import with_evidence_options
from protlog.cli.options import refuse_overwriting
from protlog.kb.errors import InputError
lazy from protlog.cli.fact_tasks import write_facts
lazy from protlog.cli.shortcut import ABOUT_ONE_GENOME
lazy from protlog.kb.descriptors.recipe import Recipe
lazy from protlog.kb.formats.proteins import format_of
lazy from protlog.kb.provenance import remember


@with_evidence_options
def facts(
    proteins: Annotated[
        list[Path],
        Argument(metavar="PROTEINS...", help="FASTA, GenBank, EMBL, GFF3 or UniProt files."),
    ],
    labels: Annotated[
        Path | None, Option(help="A table of protein and class, GAF or eggNOG-mapper output.")
    ] = None,
    label_column: Annotated[
        str | None, Option(metavar="NAME", help="The column of --labels that holds the classes.")
    ] = None,
    hierarchy: Annotated[
        Path | None, Option(help="A table of class, parent and name; an EC or FunCat list; or OBO.")
    ] = None,
    genome: Annotated[
        str | None, Option(help="The genome's name. [default: the file's stem]")
    ] = None,
    no_search: Annotated[
        bool, Option("--no-search", help="Search and scan only what an option names.")
    ] = False,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="The fact file, or NAME.parquet. [default: standard output]"),
    ] = None,
    *,
    known: dict[str, Any],
) -> None:
    """Turn proteins into Prolog facts."""
    proteins = list(dict.fromkeys(proteins))
    given = {**{name: known[name] for name in ABOUT_ONE_GENOME}, "labels": labels, "genome": genome}
    about_one = [name for name, value in given.items() if value]
    if about_one and len(proteins) > 1:
        raise InputError(f"--{about_one[0]} describes one genome. Give one genome at a time.")
    # UniProt entries bring their own descriptors.
    search = not no_search and any(format_of(each) != "uniprot" for each in proteins)
    recipe = Recipe(**known).with_installed(search=search, scan=search)
    refuse_overwriting(output, [*proteins, labels, hierarchy, *recipe.files])
    resources = recipe.resources(hierarchy)
    options = {"labels": labels, "label_column": label_column, "genome": genome}
    write_facts(recipe, proteins, resources, output, **options)
    remember(recipe.shared_files)
