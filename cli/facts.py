"""`protlog facts`: from a genome's proteins, and what is known of them, to a fact file."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from protlog.cli.inputs import with_evidence_options
from protlog.cli.options import refuse_overwriting


@with_evidence_options
def facts(
    proteins: Annotated[
        Path, Argument(metavar="PROTEINS", help="A FASTA, GenBank, EMBL, GFF3 or UniProt file.")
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
        Path | None, Option("--output", "-o", help="The fact file. [default: standard output]")
    ] = None,
    *,
    known: dict[str, Any],
) -> None:
    """Turn a genome's proteins into Prolog facts, searching for homologs and domains."""
    from protlog.kb.descriptors.recipe import Recipe
    from protlog.kb.formats.proteins import format_of
    from protlog.kb.provenance import remember

    # UniProt entries bring their own descriptors.
    search = not no_search and format_of(proteins) != "uniprot"
    recipe = Recipe(**known).with_installed(search=search, scan=search)
    refuse_overwriting(output, [proteins, labels, hierarchy, *recipe.files])
    resources = recipe.resources(hierarchy)
    kb = recipe.facts(proteins, resources, labels=labels, label_column=label_column, genome=genome)
    kb.write(output)
    remember(recipe.shared_files)
