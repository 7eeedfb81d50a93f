-- A review as format 1 stores it. Never change this file: every later version must open it.
PRAGMA application_id = 1886154599;
PRAGMA user_version = 1;
CREATE TABLE action (
    id INTEGER PRIMARY KEY, time TEXT NOT NULL, curator TEXT NOT NULL, target TEXT NOT NULL,
    model TEXT NOT NULL, comment TEXT NOT NULL, undoes INTEGER UNIQUE REFERENCES action);
CREATE TABLE decision (
    action INTEGER NOT NULL REFERENCES action, protein TEXT NOT NULL, class TEXT NOT NULL,
    verdict TEXT NOT NULL CHECK (verdict IN ('accepted', 'rejected')), name TEXT NOT NULL,
    confidence REAL, rule TEXT NOT NULL, checksum TEXT NOT NULL,
    PRIMARY KEY (action, protein, class));
CREATE INDEX decision_by_protein ON decision (protein);
INSERT INTO action VALUES
    (1, '2027-01-02T10:00:00Z', 'ada', 'class', '9b193cfd41bd75b6', 'é	''x''', NULL),
    (2, '2027-01-02T10:01:00Z', 'ada', 'class', '9b193cfd41bd75b6', '', NULL),
    (3, '2027-01-02T10:02:00Z', 'bo', 'class', '9b193cfd41bd75b6', '', 2),
    (4, '2027-01-02T10:03:00Z', 'bo', 'keyword', '0ad706887c65b553', '', NULL);
INSERT INTO decision VALUES
    (1, 'p1', 'G', 'rejected', 'Sugars', 0.9, 'r7', '82b58dabbc3b6e0b'),
    (1, 'p1', 'E', 'accepted', 'Amino acids', NULL, '', '82b58dabbc3b6e0b'),
    (2, 'p2', 'J', 'accepted', 'Translation', 1.0, 'r2', ''),
    (4, 'p1', 'Kinase', 'accepted', '', 0.8, 'r1', '82b58dabbc3b6e0b');
