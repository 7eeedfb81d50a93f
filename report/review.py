"""A curator's decisions in SQLite. Rows are only ever added, so the history is whole."""

import json
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NamedTuple

from protlog.kb.errors import InputError
from protlog.kb.files import FilePath

REVIEW_FORMAT = 1

Verdict = Literal["accepted", "rejected"]

_APPLICATION = int.from_bytes(b"plog")
_SECONDS_TO_WAIT = 30
_SCHEMA = (
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {REVIEW_FORMAT}",
    """CREATE TABLE action (
    id INTEGER PRIMARY KEY, time TEXT NOT NULL, curator TEXT NOT NULL, target TEXT NOT NULL,
    model TEXT NOT NULL, comment TEXT NOT NULL, undoes INTEGER UNIQUE REFERENCES action)""",
    """CREATE TABLE decision (
    action INTEGER NOT NULL REFERENCES action, protein TEXT NOT NULL, class TEXT NOT NULL,
    verdict TEXT NOT NULL CHECK (verdict IN ('accepted', 'rejected')), name TEXT NOT NULL,
    confidence REAL, rule TEXT NOT NULL, checksum TEXT NOT NULL,
    PRIMARY KEY (action, protein, class))""",
    "CREATE INDEX decision_by_protein ON decision (protein)",
)
_DECISION = "protein, class, verdict, name, confidence, rule, checksum"
_ACTION = "id, time, curator, model, comment, undoes, (SELECT id FROM action WHERE undoes = a.id)"
# An undoing concerns the proteins of the action that it undoes.
_CONCERNS = "decision d JOIN action a ON a.id = d.action OR a.undoes = d.action"


class Decision(NamedTuple):
    """`name`, `confidence` and `rule` are as they were then. `checksum` is the sequence's."""

    protein: str
    class_: str
    verdict: Verdict
    name: str = ""
    confidence: float | None = None
    rule: str = ""
    checksum: str = ""


class Action(NamedTuple):
    """What one keystroke did: some decisions, or the undoing of an earlier action."""

    id: int
    time: str
    curator: str
    model: str
    comment: str
    undoes: int | None
    undone_by: int | None


Standing = dict[str, dict[str, tuple[Decision, Action]]]
"""By protein and class, the latest decision that has not been undone."""


class ConflictError(InputError):
    """Someone else acted first."""


class Review:
    """The decisions on one `target` predicate. Any number of threads and processes may share it.

    `model` names the rules under which new decisions are made.
    """

    def __init__(
        self, path: FilePath, target: str = "class", model: str = "", *, create: bool = False
    ) -> None:
        self.path, self._target, self._model = Path(path), target, model
        if not create and not self.path.is_file():
            raise InputError("there is no such review. `protlog serve` makes one.", path)
        self._mode = "rwc" if create else "rw"
        with self._transaction(writes=create) as db:
            if create and not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in _SCHEMA:
                    db.execute(statement)
            if db.execute("PRAGMA application_id").fetchone() != (_APPLICATION,):
                raise InputError("this is not a protlog review. Name another file.", path)
            (version,) = db.execute("PRAGMA user_version").fetchone()
        self._mode = "rw"
        if version != REVIEW_FORMAT:
            message = f"this review is in format {version}, and this protlog reads format"
            raise InputError(f"{message} {REVIEW_FORMAT}. Upgrade protlog.", path)

    def record(
        self,
        decisions: Sequence[Decision],
        curator: str,
        comment: str = "",
        *,
        seen: int | None = None,
    ) -> int:
        """Store decisions as one action, and give its id once it is on disk.

        With `seen`, they are refused if an action after that one concerns their proteins.
        """
        proteins = {each.protein for each in decisions}
        with self._transaction(writes=True) as db:
            if seen is not None and (late := proteins & self._touched(db, seen)):
                raise ConflictError(f"{min(late)} has been decided elsewhere in the meantime.")
            if not decisions:
                raise ConflictError("there is no call left to decide here.")
            action = self._begin(db, curator, comment)
            db.executemany(
                f"INSERT INTO decision (action, {_DECISION}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                ((action, *each) for each in decisions),
            )
        return action

    def undo(self, action: int, curator: str) -> int:
        """Withdraw an action's decisions, so that any earlier ones stand again."""
        with self._transaction(writes=True) as db:
            query = f"SELECT {_ACTION} FROM action a WHERE id = ? AND target = ? AND undoes IS NULL"
            if not (found := db.execute(query, (action, self._target)).fetchone()):
                raise InputError(f"there is no decision {action} to undo.")
            if Action(*found).undone_by:
                raise ConflictError(f"decision {action} has been undone already.")
            return self._begin(db, curator, "", action)

    def size(self, action: int) -> int:
        """The number of decisions that an action made or withdrew."""
        with self._transaction() as db:
            return _size(db, action)

    def standing(self) -> Standing:
        with self._transaction() as db:
            return self._standing(db, None)

    def changes(self, seen: int) -> tuple[int, Standing]:
        """The latest action, and what now stands for each protein touched since action `seen`."""
        with self._transaction() as db:
            (latest,) = db.execute("SELECT coalesce(max(id), 0) FROM action").fetchone()
            touched = self._touched(db, seen)
            return latest, {protein: {} for protein in touched} | self._standing(db, touched)

    def history(
        self, protein: str | None = None, offset: int = 0, limit: int = -1, most: int = -1
    ) -> list[tuple[Action, int, list[Decision]]]:
        """Actions, the latest first, each with its number of decisions and at `most` of those."""
        about = "" if protein is None else "AND protein = :protein"
        concerned = about and f"AND id IN (SELECT a.id FROM {_CONCERNS} WHERE 1 {about})"
        values = {"protein": protein, "target": self._target, "offset": offset, "limit": limit}
        page = "ORDER BY id DESC LIMIT :limit OFFSET :offset"
        found = []
        with self._transaction() as db:
            query = f"SELECT {_ACTION} FROM action a WHERE target = :target {concerned} {page}"
            for action in [Action(*row) for row in db.execute(query, values)]:
                own = f"FROM decision WHERE action = {action.undoes or action.id}"
                rows = db.execute(
                    f"SELECT {_DECISION} {own} {about} ORDER BY rowid LIMIT {most:d}", values
                )
                found.append((action, _size(db, action.id), [Decision(*row) for row in rows]))
        return found

    def _begin(
        self, db: sqlite3.Connection, curator: str, comment: str, undoes: int | None = None
    ) -> int:
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        row = now, curator, self._target, self._model, comment, undoes
        return db.execute("INSERT INTO action VALUES (NULL, ?, ?, ?, ?, ?, ?)", row).lastrowid or 0

    def _touched(self, db: sqlite3.Connection, seen: int) -> set[str]:
        later = "SELECT coalesce(undoes, id) FROM action WHERE id > ? AND target = ?"
        query = f"SELECT protein FROM decision WHERE action IN ({later})"
        return {protein for (protein,) in db.execute(query, (seen, self._target))}

    def _standing(self, db: sqlite3.Connection, proteins: Collection[str] | None) -> Standing:
        rows = db.execute(
            f"""SELECT {_DECISION}, {_ACTION} FROM decision d CROSS JOIN action a ON a.id = d.action
            WHERE target = :target AND NOT EXISTS (SELECT 1 FROM action WHERE undoes = a.id)
            {"" if proteins is None else "AND protein IN (SELECT value FROM json_each(:proteins))"}
            ORDER BY id""",
            {"target": self._target, "proteins": json.dumps(list(proteins or ()))},
        )
        standing: Standing = {}
        width = len(Decision._fields)
        for row in rows:
            standing.setdefault(row[0], {})[row[1]] = Decision(*row[:width]), Action(*row[width:])
        return standing

    @contextmanager
    def _transaction(self, writes: bool = False) -> Iterator[sqlite3.Connection]:
        address = f"{self.path.resolve().as_uri()}?mode={self._mode}"
        try:
            db = sqlite3.connect(address, timeout=_SECONDS_TO_WAIT, isolation_level=None, uri=True)
            with closing(db), db:
                db.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                yield db
        except sqlite3.Error as error:
            message = f"cannot use this as a review: {error}. Name another file with --review."
            raise InputError(message, self.path) from error


def _size(db: sqlite3.Connection, action: int) -> int:
    own = "SELECT coalesce(undoes, id) FROM action WHERE id = ?"
    (count,) = db.execute(
        f"SELECT count(*) FROM decision WHERE action = ({own})", (action,)
    ).fetchone()
    return int(count)
