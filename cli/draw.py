"""`protlog draw`: the trees of a rules file, as text or as a picture."""

from pathlib import Path
from typing import Annotated

from typer import Option

from protlog.cli import options


def draw(
    rules: options.RulesFile,
    tree: Annotated[
        str | None, Option(metavar="NAME", help="One tree, such as 'top(cell)'. [default: all]")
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
    from protlog.kb.files import writing
    from protlog.report.rule_lists import read_rule_lists
    from protlog.report.tree_outline import outlines

    options.refuse_overwriting(output, [rules])
    trees = outlines(read_rule_lists(rules, tree), depth)
    if output is None or output == Path("-") or output.suffix.lower() == ".txt":
        with writing(output) as out:
            print(*trees, sep="\n\n", file=out)
    else:
        from protlog.report.tree_picture import draw_outlines

        draw_outlines(trees, output)
