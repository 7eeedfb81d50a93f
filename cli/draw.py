"""`protlog draw`: the trees of a rules file, as text or as a picture."""

from pathlib import Path
from typing import Annotated

from typer import Option

from protlog.cli import options
from protlog.kb.errors import InputError, did_you_mean
lazy from protlog.kb.files import writing
lazy from protlog.kb.terms import Compound, Term, plain_text
lazy from protlog.report.rule_lists import RuleLists, read_rule_lists
lazy from protlog.report.tree_outline import outlines
lazy from protlog.report.tree_picture import draw_outlines

_MOST_TREES = 100


def draw(
    rules: options.RulesFile,
    tree: Annotated[
        str | None, Option(metavar="NAME", help="One tree, such as 'top(cell)'. [default: all]")
    ] = None,
    family: Annotated[
        str | None, Option(metavar="ID", help="spearmint: the trees of one family.")
    ] = None,
    depth: Annotated[
        int | None, Option(metavar="N", min=1, help="Show at most this many tests on any path.")
    ] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="A .svg, .png, .pdf or .txt file. [default: print text]"),
    ] = None,
) -> None:
    """Draw the trees of a rules file, even one that was edited."""
    options.refuse_overwriting(output, [rules])
    lists = read_rule_lists(rules, tree)
    families: dict[Term, str] = {
        each: plain_text(each.args[1])
        for each in lists.trees
        if isinstance(each, Compound) and (each.name, len(each.args)) == ("candidate", 2)
    }
    if family:
        own = {each: lists.trees[each] for each, name in families.items() if name == family}
        if not own:
            hint = did_you_mean(family, set(families.values()))
            raise InputError(f"no tree here is of the family {family}.{hint}", rules)
        lists = RuleLists(own, lists.names)
    elif len(families) > _MOST_TREES and output is None:
        raise InputError(
            f"there are {len(families)} trees here. Choose a family, as with --family "
            f"{next(iter(families.values()))}, or write them all with -o trees.txt.",
            rules,
        )
    trees = outlines(lists, depth)
    if output is None or output == Path("-") or output.suffix.lower() == ".txt":
        with writing(output) as out:
            print(*trees, sep="\n\n", file=out)
    else:
        draw_outlines(trees, output)
