import csv
import io
import random
import subprocess
import sys

import pytest

from protlog.kb.errors import InputError
from protlog.report.predictions import COLUMNS, read_predictions, write_predictions


def written(rows):
    out = io.StringIO()
    write_predictions(rows, out)
    return out.getvalue()


def test_the_table_as_written():
    rows = [
        ("a\"b'c", "1.10", "=SUM(A1)", 2 / 3, "r1", ""),
        ("-12", "", "", None, "", "@home"),
        ("+x", "-1e5", "-", 1.0, "'=x", "a\tb"),
    ]
    assert written(rows).splitlines() == [
        "protein\tclass\tname\tconfidence\trule\tnote",
        "a\"b'c\t1.10\t'=SUM(A1)\t0.6667\tr1\t",
        "-12\t\t\t\t\t'@home",
        "'+x\t-1e5\t'-\t1.0\t''=x\t\"a\tb\"",
    ]
    cells = list(csv.reader(io.StringIO(written(rows)), delimiter="\t"))
    assert (cells[1][0], cells[3][5]) == ("a\"b'c", "a\tb")


def test_any_text_comes_back(write):
    chance = random.Random(0)
    noise = ("".join(chance.choices("'\"=+-@1.é\\,;# \t\na", k=4)).strip() for _ in range(2000))
    # Reading drops spaces around a cell and at the end of a line.
    texts = ["NA", "001", "1.10", "nan", *(text for text in noise if text and " \n" not in text)]
    frame = read_predictions(write("p.tsv", written((t, t, t, None, t, t) for t in texts)))
    assert tuple(frame) == COLUMNS
    assert frame.to_numpy().tolist() == [[t, t, t, "", t, t] for t in texts]


def test_a_table_from_a_spreadsheet(write):
    frame = read_predictions(write("p.csv", "\ufeffMy run\r\nClass;Protein\r\n1.10;001\r\n;NA\r\n"))
    assert frame[["protein", "class"]].to_numpy().tolist() == [["001", "1.10"], ["NA", ""]]


def test_a_table_without_the_header_is_refused(write):
    with pytest.raises(InputError, match=r"p\.tsv:1: there is no header"):
        read_predictions(write("p.tsv", "p1\tA\n"))


def test_writing_needs_no_heavy_library():
    code = "import sys, protlog.report.predictions; print({'numpy', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
