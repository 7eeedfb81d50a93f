"""`protlog serve`: review the calls in a browser."""

import getpass
import logging
import os
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from protlog.cli import inputs, options
from protlog.engine.limits import DEFAULT_TIME_LIMIT
from protlog.report.exports.settings import ExportSettings
lazy from protlog.cli.shortcut import ABOUT_ONE_GENOME, Settings, is_genome, open_annotator
lazy from protlog.engine.rules import Annotator
lazy from protlog.engine.survey import Survey
lazy from protlog.kb.errors import InputError
lazy from protlog.report.exports.export import genome_format, open_review
lazy from protlog.report.server import app
lazy from protlog.report.server.access import Access
lazy from protlog.report.server.desk import Desk
lazy from protlog.report.views import Views, title_of

log = logging.getLogger(__name__)


@inputs.with_evidence_options
def serve(
    rules: options.RulesFile,
    files: inputs.Genomes,
    review: Annotated[
        Path | None,
        Option(help="Where decisions are kept. [default: FACTS.review.sqlite, beside FACTS]"),
    ] = None,
    curator: Annotated[
        str | None, Option(metavar="NAME", help="Who decides. [default: your login]")
    ] = None,
    into: Annotated[
        Path | None,
        Option(
            help="The GFF3 or GenBank file to export calls in. [default: the genome, or --genes]"
        ),
    ] = None,
    host: Annotated[
        str, Option(help="The address to listen on. Any but loopback asks for a token.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")] = 8765,
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A further name that browsers reach it by. Repeatable."),
    ] = None,
    threshold: options.Threshold = None,
    precision: options.Precision = None,
    any_evidence: options.AnyEvidence = False,
    trust: options.Trust = False,
    time_limit: options.TimeLimit = DEFAULT_TIME_LIMIT,
    *,
    known: dict[str, Any],
) -> None:
    """Review the calls in a browser."""
    genomes = [into] if into else [*files, known["genes"]]
    genome = next((each for each in genomes if each and genome_format(each)), None)
    if into and not genome:
        raise InputError("this is not a GFF3, GenBank or EMBL file. Name the genome's.", into)
    access = Access(host, allow_host or (), os.environ.get("PROTLOG_TOKEN"))
    settings = Settings(threshold, any_evidence, trust, time_limit, precision)
    # Beside fact files, the databases that are named serve only for pasted sequences.
    shared = {name: None if name in ABOUT_ONE_GENOME else value for name, value in known.items()}
    if not any(map(is_genome, files)):
        known = {name: known[name] for name in (*ABOUT_ONE_GENOME, "engine", "threads")}
    with (
        app.listen(host, port) as listener,
        open_annotator(rules, files, known, settings) as annotator,
    ):
        survey = Survey(annotator)
        decisions = open_review(review or _beside(files[0]), survey, create=True)
        desk = Desk(Views(survey, title_of(files)), decisions)
        opener, name = (
            partial(open_pasted, survey.rules_file, shared, settings),
            curator or getpass.getuser(),
        )
        site = app.make_app(desk, access, opener, name, ExportSettings(genome), time_limit)
        log.info(f"Decisions are kept in {decisions.path}. Ctrl-C stops the server. Open")
        print(app.address_of(listener, access), flush=True)
        app.run(site, listener)


def _beside(path: Path) -> Path:
    """The same name whether or not the file is compressed, or has been made into facts."""
    packed = path.suffix in (".gz", ".xz", ".bz2", ".zst")
    return (path.with_suffix("") if packed else path).with_suffix(".review.sqlite")


def open_pasted(
    rules: Path,
    known: dict[str, Any],
    settings: Settings,
    fasta: Path,
    interpro: Path | None,
    any_evidence: bool,
) -> AbstractContextManager[Annotator]:
    lenient = settings._replace(any_evidence=any_evidence)
    return open_annotator(rules, [fasta], known | {"interpro": interpro}, lenient)
