import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from protlog.kb.errors import InputError
from protlog.report.review import ConflictError, Decision, Review


def verdicts(review):
    return {
        (protein, name): decision.verdict
        for protein, own in review.standing().items()
        for name, (decision, _) in own.items()
    }


def made_from(script, path):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)
    return path


def test_a_review_of_format_1_opens_whole(tmp_path):
    script = Path(__file__).with_name("review_format_1.sql").read_text("utf-8")
    review = Review(made_from(script, tmp_path / "old.sqlite"), create=True)
    assert verdicts(review) == {("p1", "G"): "rejected", ("p1", "E"): "accepted"}
    decision, action = review.standing()["p1"]["G"]
    assert decision == ("p1", "G", "rejected", "Sugars", 0.9, "r7", "82b58dabbc3b6e0b")
    assert action == (1, "2027-01-02T10:00:00Z", "ada", "9b193cfd41bd75b6", "é\t'x'", None, None)
    assert [(each.id, each.undoes, each.undone_by) for each, _, _ in review.history()] == [
        (3, 2, None),
        (2, None, 3),
        (1, None, None),
    ]
    assert verdicts(Review(review.path, "keyword")) == {("p1", "Kinase"): "accepted"}
    assert review.record([Decision("p2", "J", "rejected")], "bo") == 5


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("PRAGMA application_id=1886154599; PRAGMA user_version=2;", "in format 2, and this"),
        ("", "not a protlog review"),
        (None, "cannot use this as a review"),
    ],
)
def test_other_files_are_refused_and_left_alone(tmp_path, script, message):
    path = tmp_path / "other?.sqlite"
    if script is None:
        path.write_text("protein\tclass\n" * 100)
    else:
        made_from(f"{script} CREATE TABLE mine (x);", path)
    before = path.read_bytes()
    with pytest.raises(InputError, match=rf"other\?.sqlite: .*{message}"):
        Review(path, create=True)
    assert path.read_bytes() == before


def test_undoing_restores_the_decision_before(tmp_path):
    review = Review(tmp_path / "r", create=True)
    first = review.record([Decision("p", "A", "accepted")], "ada")
    second = review.record([Decision("p", "A", "rejected"), Decision("p", "B", "accepted")], "bo")
    undoing = review.undo(second, "ada")
    assert verdicts(review) == {("p", "A"): "accepted"}
    with pytest.raises(ConflictError):
        review.undo(second, "ada")
    with pytest.raises(InputError, match="no decision"):
        review.undo(undoing, "ada")
    review.undo(first, "ada")
    assert review.changes(undoing) == (4, {"p": {}})
    assert [each.id for each, _, _ in review.history("p")] == [4, 3, 2, 1]


def test_of_writers_at_once_each_is_kept_or_told(tmp_path):
    Review(tmp_path / "r", create=True)

    def decide(number):
        review = Review(tmp_path / "r")
        review.record([Decision(f"p{number}", "A", "accepted")], "ada", seen=0)
        try:
            return review.record([Decision("shared", "A", "accepted")], "ada", seen=0)
        except ConflictError:
            return None

    with ThreadPoolExecutor(8) as pool:
        winners = list(filter(None, pool.map(decide, range(16))))
    assert len(winners) == 1
    assert len(verdicts(Review(tmp_path / "r"))) == 17
