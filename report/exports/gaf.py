"""GAF 2.2, the Gene Ontology's format for annotations."""

import logging
import re
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cache
from typing import TextIO

from protlog.engine.rules import Prediction
from protlog.engine.survey import Json, Survey
from protlog.kb.descriptors.identifiers import accession
from protlog.kb.errors import InputError
from protlog.kb.formats.obo import GO_ID
from protlog.kb.formats.table import spreadsheet_text
from protlog.kb.hierarchy import Hierarchy
from protlog.report.exports.cafa import one_word
from protlog.report.exports.jsonl import with_proofs
from protlog.report.exports.settings import BY_CURATOR, ExportSettings
from protlog.report.review import Standing

# The first ancestor listed that a term has gives its aspect, and the weakest relation there.
_RELATIONS = {
    "GO:0032991": ("C", "part_of"),
    "GO:0005575": ("C", "located_in"),
    "GO:0003674": ("F", "enables"),
    "GO:0008150": ("P", "acts_upstream_of_or_within"),
}
_DATABASES = {
    "UniProtKB": r"[OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2}",
    "RefSeq": r"[ANWXYZ]P_\d+(?:\.\d+)?",
    "InterPro": r"IPR\d{6}",
    "Pfam": r"PF\d{5}",
    "PANTHER": r"PTHR\d+",
    "Prosite": r"PS\d{5}",
    "HAMAP": r"MF_\d{5}",
}

log = logging.getLogger(__name__)


def gaf_lines(
    rows: Iterable[Prediction],
    survey: Survey,
    settings: ExportSettings,
    today: date,
    standing: Standing | None = None,
) -> Iterator[str]:
    """For `write_gaf`: each row's line, or only its term if that leads to no root of GO.

    Each protein's rows must come together. Accepted ones need their review's `standing`.
    """
    author = one_word(settings.assigned_by)
    ontology = Hierarchy([*survey.hierarchy.edges, *survey.texts("is_a")])

    @cache
    def aspect_and_relation(term: str) -> tuple[str, str] | None:
        if not GO_ID.fullmatch(term):
            raise InputError(f"a GAF holds only GO terms, and {term} is not one. Use tsv.")
        lineage = ontology.lineage(term)
        return next((_RELATIONS[each] for each in _RELATIONS if each in lineage), None)

    for own, proof in with_proofs((row for row in rows if row.class_), survey):
        database, protein = _split(own[0].protein, author)
        name = spreadsheet_text(" ".join(survey.descriptions.get(own[0].protein, "").split()))
        for row in own:
            if not (found := aspect_and_relation(row.class_)):
                yield row.class_
                continue
            aspect, relation = found
            by_rule = row.rule != BY_CURATOR
            code, model, day = "IEA", survey.digest, str(today)
            if standing:
                _, action = standing[row.protein][row.class_]
                code, model, day = "ISM" if by_rule else "RCA", action.model, action.time[:10]
            reference = one_word(settings.gaf_reference or f"protlog:{model}")
            # The proof under today's rules is not what a curator accepted under others.
            seen = proof if model == survey.digest else None
            grounds = ",".join(_grounds(row, seen)) if by_rule else ""
            cells = [database, protein, protein, relation, row.class_, reference, code, grounds]
            cells += [aspect, name, "", "protein", f"taxon:{settings.taxon}", day.replace("-", "")]
            yield "\t".join([*cells, author, "", ""])


def write_gaf(lines: Iterable[str], out: TextIO, settings: ExportSettings, today: date) -> None:
    author, rootless = one_word(settings.assigned_by), set()
    header = f"!gaf-version: 2.2\n!generated-by: {author}\n!date-generated: {today}\n"
    for line in lines:
        if GO_ID.fullmatch(line):
            rootless.add(line)
        else:
            out.write(f"{header}{line}\n")
            header = ""  # which waits for a first row, so that a refusal prints nothing
    if rootless:
        problem = f"{len(rootless)} terms, such as {min(rootless)}, lead to no root of GO"
        remedy = "Learn from facts that were made with a --go that has them."
        if header:
            raise InputError(f"{problem}, so their aspect is unknown. {remedy}")
        log.warning(f"{problem}, and are left out. {remedy}")
        out.write(f"!Left out, as their aspect is unknown: {' '.join(sorted(rootless))}\n")
    out.write(header)


def _split(identifier: str, fallback: str = "") -> tuple[str, str]:
    """The database that an id is from, and its accession there."""
    bare = accession(identifier).replace("|", "_") if "|" in identifier else identifier
    known = (name for name, pattern in _DATABASES.items() if re.fullmatch(pattern, bare))
    return next(known, fallback), one_word(bare)


def _grounds(row: Prediction, proof: Json | None) -> Iterator[str]:
    """The rule, and the signatures and homologs in its proof that a public database knows."""
    yield "protlog:" + re.sub(r"[^\w.-]+", "_", row.rule or "rules")
    if not proof or row.class_ not in (call["class"] for call in proof["calls"]):
        return
    steps = [
        step
        for each in proof["decisions"]
        if not each["aside"]
        and not (str(each["tree"]).startswith("candidate(") and each["outcome"] != row.class_)
        for step in each["proof"]
    ]
    named = dict.fromkeys(
        word for goal in _goals(steps) for word in re.findall(r"'([\w.|]+)'", goal)
    )
    for database, entry in (_split(each) for each in named if each != row.protein):
        if database:
            yield f"{database}:{entry}"


def _goals(steps: list[Json]) -> Iterator[str]:
    for step in steps:
        if step["kind"] != "absent":
            yield step["goal"]
            yield from _goals(step["proof"])
