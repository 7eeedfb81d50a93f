"""`protlog demo`: the whole job on the embedded genomes."""

import logging
import shutil
from pathlib import Path
from typing import Annotated

from typer import Option

from protlog.kb.errors import InputError
lazy from protlog.engine import bridge
lazy from protlog.engine.rules import Annotator, predictions_frame
lazy from protlog.evaluation.measures import evaluate
lazy from protlog.kb import example
lazy from protlog.kb.files import writing
lazy from protlog.kb.store import KnowledgeBase
lazy from protlog.learners.registry import learn_model
lazy from protlog.learners.rules_file import rules_text
lazy from protlog.report.predictions import write_predictions

log = logging.getLogger(__name__)

_PROTEIN = "L0002"
_MARKER = "input/NOTICE.md"


def demo(
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", help="The folder for the demo's files.")
    ] = Path("protlog-demo"),
) -> None:
    """Run the whole job on four example genomes.

    It learns rules from three, annotates the fourth and explains a call.
    """
    bridge.start()
    files = {
        name: output / f"{name}.pl" for name in (*example.TRAINING_GENOMES, example.TEST_GENOME)
    }
    models = {"transfer": output / "rules.pl", "tilde": output / "tilde.pl"}
    calls_file = output / f"{example.TEST_GENOME}.tsv"
    _prepare(output, [*files.values(), *models.values(), calls_file], example.data_files())

    log.info("1. Turning four proteomes, their hits and their domains into facts")
    for package in ("kb", "bias", "learners"):
        logging.getLogger(f"protlog.{package}").setLevel(logging.WARNING)
    genomes = example.example_facts(files)
    test_file, test = files.pop(example.TEST_GENOME), genomes[example.TEST_GENOME]
    for name, path in files.items():
        genomes[name].write(path)
    training = KnowledgeBase.joined(genomes[name] for name in files)

    log.info(f"2. Learning rules from {', '.join(files)}")
    sizes = {}
    for learner, path in models.items():
        text = rules_text(learn_model(learner, training, list(files.values())))
        sizes[learner] = text.count("\nrule(")
        with writing(path) as out:
            out.write(text)

    log.info(f"3. Annotating {example.TEST_GENOME} in SWI-Prolog\n")
    with Annotator(models["tilde"], test) as annotator:
        calls = {"tilde": annotator.rows()}
    with Annotator(models["transfer"], test) as annotator, writing(calls_file) as out:
        calls["transfer"], explanation = annotator.rows(), annotator.explain(_PROTEIN)
        write_predictions(calls["transfer"], out)
        # With the pair evidence among the facts, stock swipl can run the rules too.
        assert annotator.pair_facts is not None
        test.extend(annotator.pair_facts)
    test.write(test_file)

    print(f"On the labelled proteins of {example.TEST_GENOME}:")
    for learner, path in models.items():
        result = evaluate(predictions_frame(calls[learner]), test)
        figures = f"hP {result.hP:.3f}  hR {result.hR:.3f}  hF {result.hF:.3f}"
        print(f"  {figures}  {learner}, {sizes[learner]} rules in {path.name}")
    print(f"\n{explanation}")
    print(f"The files are in {output}. Next, try:")
    print(f"  protlog explain {models['transfer']} {test_file} {_PROTEIN} --class E")
    print(f"  protlog serve {models['transfer']} {test_file}")
    print("  protlog annotate default my.faa")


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
