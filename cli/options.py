"""Arguments and options that several commands share."""

import json
from collections.abc import Iterable
from enum import StrEnum
from itertools import filterfalse
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from protlog.kb.errors import InputError
from protlog.learners.registry import LEARNERS
from protlog.learners.transfer import DEFAULT_MODEL
lazy from protlog.engine.session import is_arff
lazy from protlog.kb.files import is_parquet, opening
lazy from protlog.kb.formats.proteins import format_of, refuse_as_facts

# Settings that name one thing, or several. A name that looks like a number stays text.
_NAMING = ("target", "bias", "group", "groups")
_LISTING = ("background", "require", "exclude_classes")


def rules_path(name: str | Path) -> Path:
    """`default` is the shipped model. A file of that name is given as ./default."""
    return DEFAULT_MODEL if name == "default" else Path(name)


def is_rules_file(path: Path) -> bool:
    return "\nrules_format(" in f"\n{opening(path)}"


def only_facts(paths: list[Path] | None) -> list[Path]:
    """Say what a file of another kind is, where Prolog would only find a syntax error."""
    for path in filterfalse(is_arff, filterfalse(is_parquet, paths or ())):
        refuse_as_facts(path)
        kind = format_of(path)
        if kind == "facts" and is_rules_file(path):
            problem = "this is a rules file, where a fact file belongs. Check the order."
        elif not kind and {".tsv", ".csv"}.intersection(path.suffixes[-2:]):
            problem = "this is a table, not facts. Give labels to `protlog facts` as --labels."
        else:
            continue
        raise InputError(problem, path)
    return paths or []


RulesFile = Annotated[
    Path,
    Argument(metavar="RULES.pl", parser=rules_path, help="From `protlog learn`, or `default`."),
]
FactFiles = Annotated[
    list[Path],
    Argument(metavar="FACTS", callback=only_facts, help="Fact files, as from `protlog facts`."),
]
Background = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="Prolog clauses that the bias may call. Repeatable."),
]
Target = Annotated[
    str | None,
    Option(metavar="PRED", help="The predicate to learn. [default: class, or the bias's own]"),
]
Threshold = Annotated[
    float | None, Option(help="The confidence that a call needs. [default: the rules' own]")
]
Precision = Annotated[
    float | None,
    Option(help="transfer: use the threshold that is expected to give this precision."),
]
AnyEvidence = Annotated[
    bool, Option("--any-evidence", help="Accept facts that lack evidence which the rules test.")
]
Trust = Annotated[bool, Option("--trust", help="Let Prolog goals run programs and touch files.")]
TimeLimit = Annotated[
    float, Option(metavar="SECONDS", min=0.1, help="Stop a Prolog goal that takes longer.")
]


class Ensemble(StrEnum):
    RANDOM_FOREST = "random-forest"
    EXTRA_TREES = "extra-trees"


LearnerName = Annotated[
    str | None,
    Option(
        "--learner",
        metavar="NAME",
        help=f"One of {', '.join(LEARNERS)}. [default: the one that --bias is for; else transfer "
        "if the facts hold sequences; else tilde]",
    ),
]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="Another setting of the learner. Repeatable."),
]
BiasFile = Annotated[
    Path | None,
    Option(
        metavar="FILE",
        help="The tests that rules may use: a bias file, or default or context. "
        "[default: the learner's own]",
    ),
]
ExcludeClass = Annotated[
    list[str] | None,
    Option(metavar="C", help="Leave out this class and those below it. Repeatable."),
]
Require = Annotated[
    list[str] | None, Option(metavar="PRED", help="Use only proteins with such a fact. Repeatable.")
]
LearnedThreshold = Annotated[
    float | None, Option(help="The confidence that a call needs. [default: the learner's own]")
]
MinimalCases = Annotated[
    int | None, Option(min=1, help="The fewest proteins in a leaf. [default: the learner's own]")
]
FTest = Annotated[
    float | None, Option(help="hmc: the F-test's level. [default: tuned on held-out proteins]")
]
EnsembleKind = Annotated[
    Ensemble | None, Option("--ensemble", help="hmc: grow many trees and let them vote.")
]
Trees = Annotated[int | None, Option(min=1, help="The size of the ensemble. [default: 100]")]
Seed = Annotated[int, Option(min=0, help="Fixes every random choice.")]


def named_settings(texts: list[str] | None) -> dict[str, Any]:
    """A value is a number, true, false or a list as JSON writes them, or else text."""
    settings = {}
    for text in texts or ():
        name, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"write --set NAME=VALUE, not --set {text}.")
        name = name.replace("-", "_")
        settings[name] = _setting(name, value)
    return settings


def _setting(name: str, text: str) -> Any:
    try:
        value = json.loads(text)
    except ValueError:
        value = text
    if name in _NAMING:
        return value if isinstance(value, str | None) else text
    if name in _LISTING:
        listed = isinstance(value, list) and all(isinstance(each, str) for each in value)
        return value if listed or isinstance(value, str | None) else text
    if name in ("threshold", "time_limit") and not isinstance(value, int | float):
        raise InputError(f"{name} must be a number, not {text}.")
    if name == "trust" and not isinstance(value, bool):  # any text, even "no", would grant it
        raise InputError(f"trust must be true or false, not {text}.")
    if name == "n_jobs" and not (type(value) is int and value):
        raise InputError(f"n_jobs must be a number of cores, or -1 for all, not {text}.")
    if name == "threads" and not (type(value) is int and value > 0):
        raise InputError(f"threads must be a whole number from 1, not {text}.")
    return value


def require_folder(output: Path) -> None:
    if not output.resolve().parent.is_dir():
        raise InputError("cannot write this file: there is no such folder. Make it first.", output)


def refuse_overwriting(output: Path | None, inputs: Iterable[Path | None]) -> None:
    """Refuse before the work, not after it, an output that is an input or has no folder."""
    if output:
        require_folder(output)
    if (
        output
        and output.is_file()
        and output.resolve() in {each.resolve() for each in inputs if each}
    ):
        raise InputError("this is one of the input files. Write to another name.", output)
