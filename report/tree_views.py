"""The outlines of a model's trees, with their tests in plain words."""

from protlog.engine.survey import Json, Survey
from protlog.engine.templates import KEY
from protlog.kb.terms import Compound, Term, Var, conjoined, map_variables, plain_text
from protlog.report.rule_lists import OUTCOME, RuleLists, read_rule_lists, tree_name
from protlog.report.tree import Goals
from protlog.report.tree_outline import outlines


def tree_views(survey: Survey) -> list[Json]:
    """Of an ensemble, only the first tree."""
    lists = read_rule_lists(survey.rules_file)
    trees = {tree: rules for tree, rules in lists.trees.items() if not _is_later_member(tree)}
    drawn = outlines(RuleLists(trees, lists.names))
    tests = list(dict.fromkeys(line.goals for each in drawn for line in each.lines if line.goals))
    words = dict(zip(tests, survey.words(list(map(_test, tests))), strict=True))
    return [
        {
            "name": tree_name(tree),
            "title": _question(tree, outline.title),
            "lines": [
                {
                    "indent": line.indent,
                    "test": line.test,
                    "words": words.get(line.goals, ()),
                    "leaf": line.leaf and line.leaf._asdict(),
                }
                for line in outline.lines
            ],
        }
        for tree, outline in zip(trees, drawn, strict=True)
    ]


def _question(tree: Term, title: str) -> str:
    """What a tree decides, and for one of several trees on a class, where it applies."""
    question = title.removeprefix(f"Tree {tree_name(tree)}: ")
    if isinstance(tree, Compound) and tree.name == "candidate" and tree.args[1:]:
        return f"{question} In {', '.join(map(plain_text, tree.args[1:]))}"
    return "Which classes?" if question == title else question


def _is_later_member(tree: Term) -> bool:
    return isinstance(tree, Compound) and tree.name == "tree" and tree.args != (1,)


def _test(goals: Goals) -> tuple[Term, Term, Term]:
    names = {KEY: Var("P"), OUTCOME: Var("Class")}
    body = conjoined(goals)
    renamed = map_variables(body, lambda each: names.setdefault(each, Var(f"V{len(names)}")))
    return names[KEY], names[OUTCOME], renamed
