"""The options that say what is known about proteins, which facts, annotate and explain share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from protlog.kb.search.engines import Engine

Genomes = Annotated[
    list[Path],
    Argument(
        metavar="FACTS...", help="Fact files; or FASTA, GenBank or UniProt files to make them from."
    ),
]


def _shared_options(
    *,
    hits: Annotated[
        Path | None, Option(help="A BLAST or DIAMOND table, in place of a search.")
    ] = None,
    hit_columns: Annotated[
        str | None,
        Option(metavar="LIST", help="The columns of --hits, as given to --outfmt: 'std qlen'."),
    ] = None,
    reference: Annotated[
        Path | None,
        Option(help="UniProt entries with GO terms or keywords: flat file, XML or TSV."),
    ] = None,
    engine: Annotated[
        Engine | None, Option("--engine", help="[default: diamond if it is installed]")
    ] = None,
    threads: Annotated[
        int | None, Option(min=1, help="The cores that make facts. [default: all cores]")
    ] = None,
    interpro: Annotated[
        Path | None, Option(help="InterProScan TSV, XML or JSON, or a table of protein and entry.")
    ] = None,
    hmm: Annotated[Path | None, Option(help="Profiles to scan with, such as Pfam-A.hmm.")] = None,
    terms: Annotated[
        list[Path] | None,
        Option(help="interpro.xml or another list of InterPro entries or keywords. Repeatable."),
    ] = None,
    go: Annotated[Path | None, Option(help="The Gene Ontology in OBO format.")] = None,
    mapping: Annotated[
        list[Path] | None,
        Option(help="interpro2go or uniprotkb_kw2go, to fold into GO terms. Repeatable."),
    ] = None,
    genes: Annotated[
        Path | None, Option(help="GFF3, GenBank or EMBL, for the order of the genes.")
    ] = None,
    tm: Annotated[
        Path | None,
        Option(help="TMHMM, Phobius, DeepTMHMM or InterProScan output. [default: an estimate]"),
    ] = None,
    secondary: Annotated[
        Path | None, Option(help="Secondary structure: H, E or C for each residue, as FASTA.")
    ] = None,
    keep_own_entries: Annotated[
        bool,
        Option(
            "--keep-own-entries",
            help="Count a protein's own reference entry as a homolog. Not for training or testing.",
        ),
    ] = False,
) -> None:
    """One for each field of a `Recipe` that users may set."""


def with_evidence_options(command: Callable[..., None]) -> Callable[..., None]:
    """Put the shared options in place of a command's `known`, which gets their values by name."""
    shared = inspect.signature(_shared_options).parameters
    own = [each for each in inspect.signature(command).parameters.values() if each.name != "known"]

    @wraps(command)
    def run(**values: Any) -> None:
        known = {name: values.pop(name) for name in shared}
        command(**values, known=known)

    parameters = [*own, *shared.values()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
