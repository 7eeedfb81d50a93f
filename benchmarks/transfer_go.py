"""GO as the target: transfer beside DiamondScore, on Swiss-Prot proteins with no close relative.

PROTLOG_METASTUDENT names the folder dataset_201401 of Debian's metastudent-data, which BLAST's
blastdbcmd reads. With PROTLOG_CAFA naming a folder, the scores and the truth are saved there.
"""

import os
import random
import subprocess
import time
from pathlib import Path

from benchmarks.common import public_data
from protlog.evaluation.ranking import GO_ROOTS, ranking_scores
from protlog.kb.formats.obo import read_obo
from protlog.kb.hierarchy import Hierarchy
from protlog.kb.search.engines import alignments, searchable
from protlog.kb.store import KnowledgeBase
from protlog.learners.registry import make_learner

_ASPECTS = {"MFO": "GO:0003674", "BPO": "GO:0008150", "CCO": "GO:0005575"}
_TRAINING, _DRAWN_FOR_TESTING, _MOST_IDENTITY = 50_000, 10_000, 50


def run() -> None:
    folder, ontologies = os.environ.get("PROTLOG_METASTUDENT"), public_data("ontologies")
    if not (folder and ontologies):
        print("skipped: set PROTLOG_METASTUDENT")
        return
    parents = read_obo(ontologies / "go-basic.2015.obo.gz").parents
    hierarchy = Hierarchy((term, parent) for term in parents for parent in parents[term])
    sequences, labels = _annotated_in_all_aspects(Path(folder), hierarchy)
    drawn = random.Random(0).sample(sorted(sequences), _TRAINING + 2 * _DRAWN_FOR_TESTING)
    # Those in between served in development.
    training, drawn = drawn[:_TRAINING], drawn[-_DRAWN_FOR_TESTING:]
    hits = alignments(*(searchable({p: sequences[p] for p in side}) for side in (drawn, training)))
    close = set(hits["query"][hits["identity"] > _MOST_IDENTITY].tolist())
    test = [protein for number, protein in enumerate(drawn) if number not in close]
    print(f"{len(training)} training proteins, {len(test)} test proteins", flush=True)

    kb = _facts(training, sequences)
    kb.add("class", *zip(*((p, term) for p in training for term in labels[p]), strict=True))
    kb.add("subclass", *zip(*hierarchy.edges, strict=True))
    for name in ("transfer", "diamond-score", "best-hit"):
        start = time.perf_counter()
        model = make_learner(name).fit(kb)
        middle, scores = time.perf_counter(), model.scores(_facts(test, sequences))
        figures = [f"learn {middle - start:.0f} s", f"score {time.perf_counter() - middle:.0f} s"]
        for aspect, root in _ASPECTS.items():
            terms = {each for each in hierarchy.classes if root in hierarchy.lineage(each)}
            true = {protein: labels[protein] & terms for protein in test}
            ranking = ranking_scores(scores[scores["class"].isin(terms)], true, hierarchy)
            figures.append(f"{aspect} Fmax {ranking.Fmax:.4f}")
        print(f"{name}: {', '.join(figures)}", flush=True)
        if saved := os.environ.get("PROTLOG_CAFA"):
            scores.to_csv(Path(saved, f"{name}.tsv"), sep="\t", header=False, index=False)
            truth = "".join(f"{p}\t{term}\n" for p in test for term in labels[p])
            Path(saved, "truth.txt").write_text(truth)


def _annotated_in_all_aspects(folder, hierarchy):
    sequences, labels, aspects = {}, {}, {}
    for aspect in _ASPECTS:
        command = ["blastdbcmd", "-db", folder / aspect / "goasp.fasta", "-entry", "all"]
        listed = subprocess.run([*command, "-outfmt", "%t %s"], capture_output=True, check=True)
        for title, sequence in map(str.split, listed.stdout.decode().splitlines()):
            protein, stated = title.split("|")
            if terms := {each for each in stated.split(",") if each in hierarchy} - GO_ROOTS:
                sequences[protein] = sequence
                labels.setdefault(protein, set()).update(terms)
                aspects[protein] = aspects.get(protein, 0) + 1
    return {p: each for p, each in sequences.items() if aspects[p] == len(_ASPECTS)}, labels


def _facts(proteins, sequences) -> KnowledgeBase:
    kb = KnowledgeBase()
    kb.add("protein", proteins)
    kb.add("sequence", proteins, map(sequences.get, proteins))
    return kb
