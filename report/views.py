"""What the report and the server show of one model on one set of proteins, as plain values."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from threading import Lock
from typing import Any

from protlog.engine.facts import Importer
from protlog.engine.survey import Json, Survey
from protlog.evaluation.audit import audit_rules
from protlog.kb.errors import InputError
from protlog.kb.store import KnowledgeBase
from protlog.kb.terms import Predicate, plain_text

# What the audit reads beside the target.
_AUDITED = {"subclass": 2, "label": 2, "reviewed": 1, "taxon": 2, "keyword": 2}


class Views:
    """`rows` has one entry for each protein. `groups` and `order` refer to them by position."""

    def __init__(self, survey: Survey, title: str = "") -> None:
        self.survey, self.title = survey, title
        self._auditing = Lock()
        self.known: dict[str, list[str]] = defaultdict(list)
        for protein, name in dict.fromkeys(survey.texts(survey.target)):
            if protein in survey.examples:
                self.known[protein].append(name)
        self.known = dict(self.known)
        self.positions = {protein: position for position, protein in enumerate(survey.examples)}
        self.rows: list[Json] = [
            {
                "protein": protein,
                "description": survey.descriptions.get(protein, ""),
                "calls": [],
                "runners_up": [],
                "known": self.known.get(protein, []),
                "note": "",
            }
            for protein in survey.examples
        ]
        self.groups: dict[str, list[int]] = defaultdict(list)
        self._add_calls()
        self.groups = dict(self.groups)

    def _add_calls(self) -> None:
        close, groups = self.survey.hierarchy.close, self.groups
        for position, (predictions, runners, rules) in enumerate(self.survey.outlooks()):
            row = self.rows[position]
            row["note"] = predictions[0].note
            row["calls"] = [
                {"class": each.class_, "confidence": each.confidence, "rule": each.rule}
                for each in predictions
                if each.class_
            ]
            row["runners_up"] = [{"class": name, "confidence": score} for name, score in runners]
            row["calls"].sort(key=lambda call: -call["confidence"])
            called = close(call["class"] for call in row["calls"])
            tags = ["called" if called else "uncalled", *(f"class:{name}" for name in called)]
            tags += {f"rule:{rule}" for rule in (*rules, *(each["rule"] for each in row["calls"]))}
            if row["known"] and not called <= close(row["known"]):
                tags.append("differing")
            for tag in sorted(tags):  # so that the same input gives the same page
                groups[tag].append(position)

    @cached_property
    def classes(self) -> dict[str, Json]:
        """Those of the model and those of the facts, with the number of proteins called each."""
        survey, stated = self.survey, (name for each in self.known.values() for name in each)
        called = (call["class"] for row in self.rows for call in row["calls"])
        names = {*survey.classes, *map(plain_text, survey.hierarchy.classes), *stated, *called}
        return {
            name: {
                "name": survey.names.get(name, ""),
                "parents": survey.hierarchy.parents(name),
                "proteins": len(self.groups.get(f"class:{name}", ())),
            }
            for name in sorted(names)
        }

    @cached_property
    def overview(self) -> Json:
        survey, record = self.survey, self.survey.learned_with
        sources = record.get("facts", ())
        return {
            "title": self.title,
            "version": version("protlog"),
            "learner": plain_text(record.get("learner", "")),
            "learned_from": list(map(plain_text, sources)) if isinstance(sources, tuple) else [],
            "model": survey.digest,
            "target": survey.target,
            "threshold": survey.threshold,
            "ensemble": "ensemble" in record,
            "proteins": len(self.rows),
            "called": len(self.groups.get("called", ())),
            "labelled": len(self.known),
            "differing": len(self.groups.get("differing", ())),
            "described": any(row["description"] for row in self.rows),
            "classes": self.classes,
        }

    @cached_property
    def texts(self) -> list[str]:
        """What a search looks through, for each protein."""
        names, domains = self.survey.names, defaultdict(list)
        for protein, domain in (*self.survey.texts("interpro"), *self.survey.texts("signature")):
            domains[protein].append(domain)

        def text(row: Json) -> str:
            terms = [*(call["class"] for call in row["calls"]), *domains.get(row["protein"], ())]
            named = filter(None, map(names.get, terms))
            return " ".join([row["protein"], row["description"], *terms, *named]).lower()

        return list(map(text, self.rows))

    @property
    def suspects(self) -> dict[str, list[Json]]:
        """The audit's doubts about known classes, by protein, the surest first."""
        with self._auditing:  # or each request that comes meanwhile would start its own audit
            return self._suspects

    @cached_property
    def _suspects(self) -> dict[str, list[Json]]:
        found: dict[str, list[Json]] = {}
        if self.known:
            annotator, kb = self.survey.annotator, KnowledgeBase()
            importer = Importer(annotator.session, kb.symbols)
            for each in map(Predicate._make, (_AUDITED | {self.survey.target: 2}).items()):
                kb.add_rows(each, importer.relation(each))
            try:
                doubts = audit_rules(annotator, kb, limit=None, proofs=False)
            except InputError:  # none of the known classes is a curated one
                doubts = []
            for doubt in (each.as_dict() for each in doubts):
                kept = {key: doubt[key] for key in ("class", "kind", "confidence", "reason")}
                found.setdefault(doubt["protein"], []).append(kept)
        return found

    def group(self, tag: str) -> list[int]:
        if tag == "suspects":
            return [self.positions[protein] for protein in self.suspects]
        return self.groups.get(tag, [])

    def order(self, name: str) -> list[int]:
        """The rows that have a value to sort by, from the least."""
        if name == "suspicion":
            return self.group("suspects")
        keys = list(map(self._sort_keys[name], self.rows))
        having = (position for position, key in enumerate(keys) if key is not None)
        return sorted(having, key=keys.__getitem__)

    @property
    def _sort_keys(self) -> dict[str, Callable[[Json], Any]]:
        threshold = self.survey.threshold

        def first(column: str, key: str) -> Callable[[Json], Any]:
            return lambda row: row[column][0][key] if row[column] else None

        def margin(row: Json) -> float | None:
            scored = (*row["calls"], *row["runners_up"])
            return min((abs(each["confidence"] - threshold) for each in scored), default=None)

        return {
            "protein": lambda row: row["protein"].lower(),
            "description": lambda row: row["description"].lower() or None,
            "call": first("calls", "class"),
            "confidence": first("calls", "confidence"),
            "runner_up": first("runners_up", "confidence"),
            "known": lambda row: min(row["known"], default=None),
            "uncertainty": margin,
        }

    def orders(self) -> dict[str, list[int]]:
        return {name: self.order(name) for name in (*self._sort_keys, "suspicion")}

    @cached_property
    def rules(self) -> list[Json]:
        """With each rule's `calls` here, those `judged` by a known class, and the `correct`."""
        tallies: dict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
        for row in self.rows:
            true = self.survey.hierarchy.close(row["known"])
            for call in row["calls"]:
                for index, counts in enumerate((True, bool(true), call["class"] in true)):
                    tallies[call["rule"]][index] += counts
        return [
            rule._asdict()
            | {"covered": len(self.group(f"rule:{rule.id}"))}
            | dict(zip(("calls", "judged", "correct"), tallies[rule.id], strict=True))
            for rule in self.survey.rules()
        ]

    def proofs(
        self, proteins: Iterable[str], class_: str | None = None, full: bool = False
    ) -> dict[str, Json]:
        proofs = self.survey.proofs(proteins, class_, full)
        evidence = self.survey.evidence(proofs)
        return {each: proof | {"evidence": evidence[each]} for each, proof in proofs.items()}


def title_of(files: Iterable[Path]) -> str:
    return ", ".join(path.name for path in files)
