"""`protlog demo`: the whole job on the embedded genomes."""

import logging
import shutil
from pathlib import Path
from typing import Annotated

from typer import Option

from protlog.kb.errors import InputError

log = logging.getLogger(__name__)

_PROTEIN = "L0002"
_MARKER = "input/NOTICE.md"


def demo(
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", help="The folder for the demo's files.")
    ] = Path("protlog-demo"),
) -> None:
    """Learn rules from three real genomes, annotate a fourth and explain a call."""
    from protlog.engine import bridge
    from protlog.engine.facts import load_facts
    from protlog.engine.rules import Annotator, predictions_frame
    from protlog.evaluation.measures import evaluate
    from protlog.kb import example
    from protlog.kb.files import writing
    from protlog.learners.methods import Options, learn
    from protlog.learners.rules_file import rules_text
    from protlog.report.predictions import write_predictions

    bridge.start()
    files = {
        name: output / f"{name}.pl" for name in (*example.TRAINING_GENOMES, example.TEST_GENOME)
    }
    rules_file, calls_file = output / "rules.pl", output / f"{example.TEST_GENOME}.tsv"
    _prepare(output, [*files.values(), rules_file, calls_file], example.data_files())

    log.info("1. Turning four proteomes, their hits and their domains into facts")
    logging.getLogger("protlog.kb").setLevel(logging.WARNING)
    logging.getLogger("protlog.bias").setLevel(logging.WARNING)
    genomes = example.example_facts(files)
    for name, kb in genomes.items():
        kb.write(files[name])

    log.info(f"2. Learning rules from {', '.join(example.TRAINING_GENOMES)}")
    training = [files[name] for name in example.TRAINING_GENOMES]
    with Options().task(load_facts(training)) as task, writing(rules_file) as out:
        model = learn(task, sources=training)
        out.write(rules_text(model))
    rules = list(model.parts["tilde"].rules())

    log.info(f"3. Annotating {example.TEST_GENOME} in SWI-Prolog\n")
    test_file, test = files[example.TEST_GENOME], genomes[example.TEST_GENOME]
    with Annotator(rules_file, test_file) as annotator, writing(calls_file) as out:
        rows = annotator.rows()
        write_predictions(rows, out)
        explanation = annotator.explain(_PROTEIN)
    calls = predictions_frame(rows)

    print(
        f"{len(rules)} rules, learned from {len(task.labels)} proteins, on {example.TEST_GENOME}:"
    )
    for title, require in (
        ("all labelled proteins", []),
        ("those with a close homolog and a domain", ["blastmatchGo", "interpro"]),
    ):
        result = evaluate(calls, test, require=require)
        figures = f"hP {result.hP:.3f}  hR {result.hR:.3f}  hF {result.hF:.3f}"
        print(f"  {figures}  {title} ({result.proteins})")
    print(f"\n{explanation}")
    print(f"The files are in {output}. Next, try:")
    print(f"  protlog explain {rules_file} {test_file} {_PROTEIN} --class E")
    print(f"  protlog query {rules_file} {test_file}")


def _prepare(folder: Path, outputs: list[Path], inputs: list[Path]) -> None:
    """Copy the raw files, unless the demo would overwrite files that it did not make."""
    if not (folder / _MARKER).exists():
        for path in (*outputs, *(folder / "input" / each.name for each in inputs)):
            if path.exists():
                raise InputError("the demo would overwrite this file. Give -o a new folder.", path)
    try:
        (folder / "input").mkdir(parents=True, exist_ok=True)
        for path in inputs:
            shutil.copyfile(path, folder / "input" / path.name)
    except OSError as error:
        raise InputError(f"cannot write here: {error.strerror}.", folder) from None
