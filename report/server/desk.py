"""The views together with a review: finding proteins to work on, and deciding on their calls."""

import hashlib
import threading
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from protlog.engine.survey import Json
from protlog.kb.errors import InputError, did_you_mean
from protlog.report.review import Action, Decision, Review, Standing, Verdict
from protlog.report.views import Views

Marks = NDArray[np.bool_]
Positions = NDArray[np.intp]

_DECISIONS_LISTED = 5


class NotFoundError(InputError):
    """No protein, rule or job has this id."""


class Desk:
    """Follows the database, so that it sees what other servers decide too."""

    def __init__(self, views: Views, review: Review) -> None:
        self.views, self.review = views, review
        self._lock = threading.Lock()
        self._seen = 0
        self._standing: Standing = {}
        self._decided: Marks = self._marks([])
        self._orders: dict[str | None, tuple[Positions, Positions]] = {}
        self.edition = _edition(views, review)
        self._catch_up()
        _ = views.texts  # made now, or the first search would wait for them

    def progress(self) -> Json:
        self._catch_up()
        verdicts = [
            each.verdict for own in list(self._standing.values()) for each, _ in own.values()
        ]
        counts = {verdict: verdicts.count(verdict) for verdict in ("accepted", "rejected")}
        return {"decided": int(self._decided.sum()), **counts}

    def find(
        self,
        search: str = "",
        tags: Sequence[str] = (),
        status: str | None = None,
        sort: str | None = None,
        descending: bool = False,
        offset: int = 0,
        limit: int = 50,
    ) -> Json:
        """A page of the proteins that are in every tagged group and have every word searched."""
        seen, views, auditing = self._catch_up(), self.views, "suspects" in tags
        wanted = np.ones(len(views.rows), dtype=bool)
        for tag in tags:
            wanted &= self._marks(views.group(tag))
        if status:
            done = self._decided
            if auditing:
                done = self._marks(list(filter(self._audited, views.group("suspects"))))
            wanted &= done == (status == "decided")
        for word in dict.fromkeys(search.lower().split()):
            texts = views.texts
            wanted = self._marks(
                [at for at in np.flatnonzero(wanted).tolist() if word in texts[at]]
            )
        order = self._order(sort, descending)
        chosen = order[wanted[order]]
        rows = [self._row(each, seen, auditing) for each in chosen[offset:][:limit].tolist()]
        return {"total": len(chosen), "rows": rows}

    def protein(self, protein: str, auditing: bool = False) -> Json:
        position = self.position(protein)
        row = self._row(position, self._catch_up(), auditing)
        return row | {"history": self.history(protein)}

    def position(self, protein: str) -> int:
        if protein not in self.views.positions:
            raise NotFoundError(f"there is no protein {protein}.")
        return self.views.positions[protein]

    def decide(
        self,
        protein: str,
        accept: Iterable[str],
        reject: Iterable[str],
        curator: str,
        comment: str,
        seen: int | None,
    ) -> int:
        self.position(protein)
        verdicts: dict[str, Verdict] = dict.fromkeys(reject, "rejected")
        if both := verdicts.keys() & accept:
            raise InputError(f"{min(both)} cannot be both accepted and rejected.")
        verdicts.update(dict.fromkeys(accept, "accepted"))
        if not verdicts:
            raise InputError("name a class to accept or to reject.")
        self._catch_up()
        known = self.views.classes
        for name in verdicts.keys() - known.keys() - self._standing.get(protein, {}).keys():
            raise InputError(f"there is no class {name}.{did_you_mean(name, known)}")
        decisions = self._decisions([(protein, *each) for each in verdicts.items()])
        return self.review.record(decisions, curator, comment, seen=seen)

    def accept_rule(self, rule: str, curator: str, comment: str) -> int:
        """Calls that have been decided on, or that imply a rejected class, are left alone."""
        if not (positions := self.views.group(f"rule:{rule}")):
            raise NotFoundError(f"no rule {rule} decides for any protein.")
        seen, lineage = self._catch_up(), self.views.survey.hierarchy.lineage

        def is_open(protein: str, name: str) -> bool:
            return not any(
                each.class_ == name or (each.verdict == "rejected" and each.class_ in lineage(name))
                for each, _ in self._standing.get(protein, {}).values()
            )

        decisions = self._decisions(
            [
                (row["protein"], call["class"], "accepted")
                for row in map(self.views.rows.__getitem__, positions)
                for call in row["calls"]
                if call["rule"] == rule and is_open(row["protein"], call["class"])
            ]
        )
        return self.review.record(decisions, curator, comment, seen=seen)

    def history(self, protein: str | None = None, offset: int = 0, limit: int = -1) -> list[Json]:
        found = self.review.history(protein, offset, limit, _DECISIONS_LISTED)
        return [
            action._asdict() | {"count": count, "decisions": list(map(_described, decisions))}
            for action, count, decisions in found
        ]

    def _marks(self, positions: list[int]) -> Marks:
        marks = np.zeros(len(self.views.rows), dtype=bool)
        marks[positions] = True
        return marks

    def _order(self, sort: str | None, descending: bool) -> Positions:
        """Rows with nothing to sort by come last either way."""
        if sort not in self._orders:
            listed = self.views.order(sort) if sort else []
            self._orders[sort] = np.array(listed, np.intp), np.flatnonzero(~self._marks(listed))
        ranked, others = self._orders[sort]
        return np.concatenate([ranked[::-1] if descending else ranked, others])

    def _decisions(self, verdicts: list[tuple[str, str, Verdict]]) -> list[Decision]:
        views, decisions = self.views, []
        checksums = views.survey.checksums(protein for protein, _, _ in verdicts)
        for protein, name, verdict in verdicts:
            row = views.rows[views.positions[protein]]
            scored = (each for each in row["calls"] + row["runners_up"] if each["class"] == name)
            call: Json = next(scored, {})
            then = views.survey.names.get(name, ""), call.get("confidence"), call.get("rule", "")
            decisions.append(Decision(protein, name, verdict, *then, checksums[protein]))
        return decisions

    def _row(self, position: int, seen: int, auditing: bool) -> Json:
        row = self.views.rows[position]
        standing = self._standing.get(row["protein"], {}).values()
        return row | {
            "suspects": self.views.suspects.get(row["protein"], []) if auditing else [],
            "decisions": [_described(*each) for each in standing],
            "decided": self._audited(position) if auditing else bool(self._decided[position]),
            "seen": seen,
        }

    def _audited(self, position: int) -> bool:
        protein = self.views.rows[position]["protein"]
        doubts, standing = self.views.suspects.get(protein, ()), self._standing.get(protein, ())
        return all(doubt["class"] in standing for doubt in doubts)

    def _catch_up(self) -> int:
        with self._lock:
            self._seen, changed = self.review.changes(self._seen)
            self._standing |= changed
            for protein in changed.keys() & self.views.positions.keys():
                position, own = self.views.positions[protein], changed[protein]
                calls = self.views.rows[position]["calls"]
                self._decided[position] = bool(own) and all(call["class"] in own for call in calls)
            return self._seen


def _edition(views: Views, review: Review) -> str:
    """Changes with the review, the rules, the proteins or their calls, but not with a restart."""
    digest = hashlib.sha256(ascii((str(review.path.resolve()), views.survey.digest)).encode())
    for row in views.rows:
        digest.update(ascii((row["protein"], row["description"], row["calls"])).encode())
    return digest.hexdigest()[:16]


def _described(decision: Decision, action: Action | None = None) -> Json:
    protein, name, verdict, title, confidence, rule, _ = decision
    described = {"protein": protein, "class": name, "name": title, "verdict": verdict}
    by = {"curator": action.curator, "comment": action.comment} if action else {}
    return described | {"confidence": confidence, "rule": rule} | by
