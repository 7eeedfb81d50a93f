"""`protlog facts`: from a genome's proteins, and what is known of them, to a fact file."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from protlog.cli.inputs import with_evidence_options
from protlog.cli.options import refuse_overwriting
from protlog.kb.errors import InputError

_ENTRIES_AT_ONCE = 50_000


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
    """Turn genomes' proteins into Prolog facts, searching for homologs and domains."""
    from protlog.cli.shortcut import ABOUT_ONE_GENOME
    from protlog.kb.descriptors.recipe import Recipe
    from protlog.kb.formats.proteins import format_of, read_in_parts, read_proteins
    from protlog.kb.provenance import remember
    from protlog.kb.store import write_parts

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
    # A file about the proteins is matched against all of their ids at once.
    whole = set(about_one) - {"genome"}
    parts = (
        recipe.facts(part, resources, labels=labels, label_column=label_column, genome=genome)
        for path in proteins
        for part in ([read_proteins(path)] if whole else read_in_parts(path, _ENTRIES_AT_ONCE))
    )
    write_parts(parts, output)
    remember(recipe.shared_files)
