"""`protlog rules`: the rules of one family, or of one set of proteins."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from protlog.cli import options
from protlog.engine.limits import DEFAULT_TIME_LIMIT
from protlog.kb.errors import InputError, did_you_mean
lazy from protlog.engine.facts import load_facts
lazy from protlog.engine.rules import Annotator, named
lazy from protlog.evaluation.measures import class_names
lazy from protlog.kb.descriptors.identifiers import IdIndex
lazy from protlog.kb.formats.table import PROTEIN_HEADINGS, find_header, read_rows
lazy from protlog.kb.store import KnowledgeBase
lazy from protlog.kb.terms import Term, Var, compound, plain_text
lazy from protlog.learners.clauses import clause_text
lazy from protlog.learners.rules_file import rule_names
lazy from protlog.learners.spearmint.proposing import family_rules, set_rules
lazy from protlog.report.rule_selection import classes_given, rules_of_family, rules_of_proteins

log = logging.getLogger(__name__)


def rules(
    files: Annotated[
        list[Path],
        Argument(
            metavar="FILE",
            parser=options.rules_path,
            help="A rules file, then the facts of any proteins named; or facts to learn from.",
        ),
    ],
    family: Annotated[
        str | None, Option(metavar="ID", help="An InterPro entry, or another group.")
    ] = None,
    protein: Annotated[
        list[str] | None, Option(metavar="ID", help="A protein of the set. Repeatable.")
    ] = None,
    proteins: Annotated[
        Path | None, Option(metavar="TABLE", help="The set, as the first column of a table.")
    ] = None,
    class_: Annotated[
        list[str] | None, Option("--class", metavar="C", help="Only this class. Repeatable.")
    ] = None,
    target: options.Target = None,
    settings: options.Settings = None,
    trust: options.Trust = False,
    time_limit: options.TimeLimit = DEFAULT_TIME_LIMIT,
) -> None:
    """Show the rules for a family or a set of proteins.

    Given facts and no rules file, it learns such rules with Spearmint.
    """
    if bool(family) == bool(protein or proteins):
        raise InputError("give either --family, or a set with --protein or --proteins.")
    model = files[0] if options.is_rules_file(files[0]) else None
    fact_files = options.only_facts(files[1:] if model else files)
    if model and (target or settings):
        raise InputError("these rules are learned already. Leave out --target and --set.")
    if not family and not fact_files:
        raise InputError("the proteins' facts are needed too. Name their files after the rules.")
    kb = load_facts(fact_files) if fact_files else KnowledgeBase()
    chosen = [] if family else _chosen(kb, protein or [], proteins)
    running: dict[str, Any] = {"trust": trust, "time_limit": time_limit}
    if model:
        found = _stored(model, kb, family, chosen, running)
    else:
        learning = running | {"target": target} | options.named_settings(settings)
        found = _proposed(kb, family, chosen, learning)
    giving = [(classes_given(outcome), text) for outcome, text in found]
    texts = [text for classes, text in giving if not class_ or classes.intersection(class_)]
    known = {name for classes, _ in giving for name in classes}
    for name in sorted(set(class_ or ()) - known):
        log.info(f"note: none of these rules gives the class {name}.{did_you_mean(name, known)}")
    print(*texts, sep="\n", end="")
    log.info(f"{len(texts)} rules.")


def _chosen(kb: KnowledgeBase, given: list[str], table: Path | None) -> list[Term]:
    terms = {plain_text(each): each for each in kb.examples}
    if not terms:
        raise InputError("there are no protein/1 facts here. Give files from `protlog facts`.")
    ids = IdIndex(terms, "the facts")
    chosen = [
        named(ids.find(each) or each, terms.values(), "protein", "the facts") for each in given
    ]
    if table:
        rows = list(read_rows(table))
        top = next((at for at, row in enumerate(rows) if any(map(ids.find, row.cells))), 0)
        header, columns, _ = find_header(rows[:top], {"protein": PROTEIN_HEADINGS}, ["protein"])
        below = rows[rows.index(header) + 1 :] if header else rows
        listed = [cell for row in below if (cell := row.cell(columns.get("protein", 0)))]
        if not listed:
            raise InputError("there are no ids here. List the proteins, one on each line.", table)
        chosen += [terms[each] for each in ids.match(listed, table).values()]
    return list(dict.fromkeys(chosen))


def _stored(
    model: Path, kb: KnowledgeBase, family: str | None, chosen: list[Term], running: dict[str, Any]
) -> Iterator[tuple[Term, str]]:
    with Annotator(model, kb.select(chosen), any_evidence=bool(family), **running) as annotator:
        found = (
            rules_of_family(annotator, family) if family else rules_of_proteins(annotator, chosen)
        )
        pair = Var("Term"), Var("Name")
        titled: list[Any] = annotator.session.solutions(pair, compound("term_name", *pair))
    names = {term: plain_text(name) for term, name in titled}
    return ((each.outcome, each.text(names)) for each in found)


def _proposed(
    kb: KnowledgeBase, family: str | None, chosen: list[Term], settings: dict[str, Any]
) -> Iterator[tuple[Term, str]]:
    found = family_rules(kb, family, **settings) if family else set_rules(kb, chosen, **settings)
    names = class_names(kb)
    for rule, name in zip(found, rule_names(), strict=False):
        yield rule.outcome or "", clause_text(rule, name, names)
