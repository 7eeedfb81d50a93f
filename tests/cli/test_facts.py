import gzip
import json
import os

from protlog.kb.example import FOLDER

ODD_IDS = [
    "it's",
    'a"b',
    "sp|P12345|A_B",
    "Abc",
    "007",
    "1e5",
    "protéine",
    "a\\b",
    "_",
    "[]",
    "a,b",
]


def test_odd_ids_and_classes_reach_stock_prolog_unchanged(protlog, swipl, write, tmp_path):
    fasta = write("odd.faa", "".join(f">{name} about {name}\nMKLE\n" for name in ODD_IDS))
    classes = {name: "1.10" if n % 2 else "1.1" for n, name in enumerate(ODD_IDS)}
    labels = write("labels.tsv", "".join(f"{name}\t{code}\n" for name, code in classes.items()))
    protlog("facts", fasta, "--no-search", "--labels", labels, "-o", tmp_path / "odd.pl")
    goal = (
        "forall((protein(P), class(P, C), subclass(C, '1'), description(P, D), atom(P), atom(C)),"
        "(maplist(atom_codes, [P, C, D], Codes), write(Codes), nl))"
    )
    answers = map(json.loads, swipl(goal, tmp_path / "odd.pl").splitlines())
    found = [["".join(map(chr, codes)) for codes in answer] for answer in answers]
    assert found == [[name, code, f"about {name}"] for name, code in classes.items()]


def test_two_genomes_load_together(protlog, swipl, write, tmp_path):
    with gzip.open(tmp_path / "one.v2.faa.gz", "wt") as stream:
        stream.write(">a\nMKLE\n")
    first = write("one.pl", protlog("facts", tmp_path / "one.v2.faa.gz", "--no-search").stdout)
    protlog(
        "facts",
        write("two.faa", ">b\nMKLF\n"),
        "--no-search",
        "--genome",
        "Z",
        "-o",
        tmp_path / "two.pl.gz",
    )
    second = write("two.pl", gzip.decompress((tmp_path / "two.pl.gz").read_bytes()).decode())
    assert swipl("forall(genome(P, G), writeln(P-G))", first, second) == "a-one.v2\nb-Z\n"


def test_a_real_genome_gives_the_same_file_every_time(protlog):
    files = {
        "--hits": "h_pylori.hits.tsv.xz",
        "--reference": "reference.tsv.xz",
        "--interpro": "h_pylori.interpro.tsv.xz",
        "--labels": "h_pylori.labels.tsv",
        "--hierarchy": "hierarchy.tsv",
        "--go": "go.obo.xz",
        "--mapping": "interpro2go.xz",
    }
    options = [f"{option}={FOLDER / name}" for option, name in files.items()]
    first, second = (
        protlog(
            "facts", FOLDER / "h_pylori.faa.xz", *options, env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first.stdout == second.stdout
    assert "evidence(blastmatchGo, 'h_pylori.hits.tsv.xz, reference.tsv.xz').\n" in first.stdout
    assert str(FOLDER) not in first.stdout
    assert "h_pylori.labels.tsv: 947 of 947 ids" in first.stderr


def test_bad_input_leaves_earlier_files_alone(protlog, write):
    fasta, earlier = write("p.faa", ">a\nMKLE\n"), write("out.pl", "earlier")
    assert "--reference" in protlog("facts", fasta, "--hits", fasta, "-o", earlier, ok=False).stderr
    assert "cannot read" in protlog("facts", "absent.faa", "-o", earlier, ok=False).stderr
    assert "one of the input files" in protlog("facts", fasta, "-o", fasta, ok=False).stderr
    assert (earlier.read_text(), fasta.read_text()) == ("earlier", ">a\nMKLE\n")
