"""`protlog facts`: from sequences, hits, domains and labels to a fact file."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from protlog.cli.options import refuse_overwriting


def facts(
    proteins: Annotated[Path, Argument(metavar="PROTEINS", help="Protein sequences in FASTA.")],
    hits: Annotated[
        Path | None, Option(help="BLAST or DIAMOND table of the proteins against the reference.")
    ] = None,
    reference: Annotated[
        Path | None, Option(help="UniProt TSV download with GO terms, keywords or both.")
    ] = None,
    interpro: Annotated[
        Path | None, Option(help="InterProScan TSV, or a table of protein and InterPro entry.")
    ] = None,
    labels: Annotated[Path | None, Option(help="Table of protein and class.")] = None,
    hierarchy: Annotated[Path | None, Option(help="Table of class, parent and name.")] = None,
    go: Annotated[Path | None, Option(help="The Gene Ontology in OBO format.")] = None,
    mapping: Annotated[
        list[Path] | None,
        Option(help="interpro2go or uniprotkb_kw2go, to fold into GO terms. Repeatable."),
    ] = None,
    hit_columns: Annotated[
        str | None,
        Option(metavar="LIST", help="The columns of --hits, as given to --outfmt: 'std qlen'."),
    ] = None,
    genome: Annotated[
        str | None, Option(help="The genome's name. [default: the FASTA file's stem]")
    ] = None,
    keep_own_entries: Annotated[
        bool,
        Option(
            "--keep-own-entries",
            help="Count a protein's own reference entry as a homolog. Not for training or testing.",
        ),
    ] = False,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The fact file. [default: standard output]")
    ] = None,
) -> None:
    """Turn what is known about a genome's proteins into Prolog facts."""
    from protlog.kb.descriptors import Resources, genome_facts

    inputs = [proteins, hits, reference, interpro, labels, hierarchy, go, *(mapping or [])]
    refuse_overwriting(output, inputs)
    kb = genome_facts(
        proteins,
        Resources.read(reference=reference, hierarchy=hierarchy, go=go, mappings=mapping or []),
        hits=hits,
        interpro=interpro,
        labels=labels,
        hit_columns=hit_columns,
        genome=genome,
        keep_own_entries=keep_own_entries,
    )
    kb.write(output)
