"""Writing a first bias for some facts, with comments that say how to improve it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from protlog.bias.implied import NEGATIVE, POSITIVE
from protlog.bias.inference import FEW, KEY_TYPE, Column, Tables, class_candidates, typed_columns
from protlog.bias.models import IN_MODELS, MODEL
from protlog.engine.database import Database
from protlog.engine.facts import QUOTED_CLAUSE
from protlog.kb import contract
from protlog.kb.errors import InputError, did_you_mean
from protlog.kb.labels import target_predicate
from protlog.kb.symbols import Codes
from protlog.kb.terms import Compound, Predicate, Var, atom_text

_BOOKKEEPING = frozenset(
    """description/2 evidence/2 fold/2 gene/4 genome/2 is_a/2 label/2 model/1 model_predicate/2
    protein/1 sequence/2 subclass/2 testid/2 testnr/2 class/2 keyword/2 begin/1 end/1""".split()
)
_MOST_USES = 2
_MOST_WHOLE_CONSTANTS = 100

_MODES_EXPLAINED = """\
% Each rmode is a kind of test. +X is a variable that the query has, -X a new one, +-X either,
% and # any constant that the facts have there. `X >= #X` tries every threshold.
% `2:` allows two uses on one path of the tree, which keeps joins small."""
_LOOKAHEAD_EXPLAINED = """\
% These tests hold for most examples, so alone they would seldom be chosen. Each is also tried
% together with any test on the thing that it finds. Remove these lines if learning is slow."""


@dataclass
class _Goal:
    """What is to be learned."""

    pairs: Codes
    lines: list[str]
    hidden: set[Predicate] = field(default_factory=set)
    """The predicates that state it."""


def proposed_bias(database: Database, target: str | None = None) -> str:
    kb = database.kb
    tables = {**kb.relations, **_background_tables(database)}
    tables.pop(QUOTED_CLAUSE, None)
    local = {Predicate(str(n), a + 1) for n, a in kb.facts(IN_MODELS) if isinstance(a, int)}
    goal = _goal(database, tables, local, target)
    hints = {p for p, rows in tables.items() if _gives_away(rows, goal.pairs)}
    hints |= {p for p in database.background if _reached(p, database) & goal.hidden}
    hints -= goal.hidden
    usable = {
        predicate: rows
        for predicate, rows in tables.items()
        if predicate.arity
        and (predicate not in {*goal.hidden, *hints})
        and (str(predicate) not in _BOOKKEEPING or _is_users_own(predicate, local, tables))
    }
    keys = set(goal.pairs[:, 0].tolist())
    columns = _reachable(typed_columns(usable, kb.symbols, keys))
    writers = [_Writer(own, predicate in local, keys) for predicate, own in columns.items()]
    modes = [line for each in writers for line in each.rmodes()]
    if not modes:
        raise InputError("no other facts are about the examples, so there is nothing to test.")
    lookaheads = [line for each in writers for line in each.lookaheads()]
    left_out = {
        "could give the answer away": hints & tables.keys(),
        "share no argument with the examples": usable.keys() - columns.keys(),
    }
    sections = [
        ["% A first bias, guessed from the facts. Edit it, and try it with `protlog bias check`."],
        goal.lines,
        ["% The fewest examples in a leaf. More give a smaller tree.", _minimal_cases(len(keys))],
        [
            "% Arguments that hold the same things have one type, and only those are joined.",
            "typed_language(yes).",
            *(line for each in writers for line in each.declaration()),
        ],
        [_MODES_EXPLAINED, *modes],
        [_LOOKAHEAD_EXPLAINED, *lookaheads] if lookaheads else [],
        [
            f"% Left out, as they {reason}: {', '.join(map(str, sorted(predicates)))}."
            for reason, predicates in left_out.items()
            if predicates
        ],
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"


def _is_users_own(predicate: Predicate, local: set[Predicate], tables: Tables) -> bool:
    """Outside protein facts, the names that those reserve mean whatever the user means."""
    reserved = predicate in (contract.LABEL, contract.SUBCLASS, contract.CLASS, contract.EVIDENCE)
    is_free = predicate in local or not reserved
    return predicate in contract.ARGUMENTS and contract.PROTEIN not in tables and is_free


def _minimal_cases(examples: int) -> str:
    return f"minimal_cases({min(max(examples // 50, 2), 8)})."


def _open_goal(predicate: Predicate) -> Compound:
    return Compound(predicate.name, tuple(Var(f"A{n}") for n in range(predicate.arity)))


def _reached(predicate: Predicate, database: Database) -> frozenset[Predicate]:
    return database.session.dependencies([_open_goal(predicate)]).local


def _background_tables(database: Database) -> Tables:
    """The answers of the background predicates that can be called with nothing bound."""
    tables = {}
    for predicate in sorted(database.background):
        goal = _open_goal(predicate)
        with suppress(InputError):
            if rows := database.answers(goal, [a for a in goal.args if isinstance(a, Var)]):
                tables[predicate] = np.array(list(map(database.kb.symbols.encode, rows)))
    return tables


def _goal(database: Database, tables: Tables, local: set[Predicate], target: str | None) -> _Goal:
    symbols = database.kb.symbols
    named = target_predicate(target) if target else None
    if named and named not in tables:
        hint = did_you_mean(str(named), map(str, tables))
        raise InputError(f"there are no {named} facts to learn from.{hint}")
    if not named and (classes := _class_facts(tables, local)):
        pairs = np.array([(k, symbols.code(c.name)) for c in classes for k in tables[c][:, 0]])
        names = [atom_text(each.name) for each in classes]
        if local:
            lines = ["% Each model holds one of these facts.", "load(models)."]
            return _Goal(pairs, [*lines, f"classes([{', '.join(names)}])."], set(classes))
        if not any(class_candidates(tables, symbols)):
            lines = [f"predict(class_of(+{KEY_TYPE}, -class))."]
            lines += [f"class_of(K, {name}) :- {name}(K)." for name in names]
            return _Goal(pairs, lines, set(classes))
    stated = [contract.CLASS] if contract.CLASS in tables else []
    guesses = (p for p in class_candidates(tables, symbols) if str(p) not in _BOOKKEEPING)
    if not (chosen := named or next(iter([*stated, *guesses]), None)):
        raise InputError("no predicate gives each example a class. Name one with --target.")
    pairs = tables[chosen]
    values = np.unique(pairs[:, 1])
    is_number = len(values) > FEW and not np.isnan(symbols.numbers[values]).any()
    key = "" if chosen in local else f"+{KEY_TYPE}, "
    lines = [
        "% What to learn: + marks the example and - its answer. --target names another predicate.",
        *["load(models)."] * (chosen in local),
        f"predict({atom_text(chosen.name)}({key}-{'value' if is_number else 'class'})).",
        *["tilde_mode(regression)."] * is_number,
    ]
    return _Goal(pairs, lines, {chosen, *_reached(chosen, database)})


def _class_facts(tables: Tables, local: set[Predicate]) -> list[Predicate]:
    """Predicates of one argument that divide the examples among them."""
    if not local:
        usual = [POSITIVE, NEGATIVE]
        return usual if tables.keys() >= set(usual) else []
    members = {p: set(tables[p][:, 0].tolist()) for p in sorted(local) if p.arity == 1}
    for first in members:
        chosen, covered = [first], set(members[first])
        for predicate, own in members.items():
            if covered.isdisjoint(own):
                chosen.append(predicate)
                covered |= own
        if len(chosen) > 1 and len(covered) == len(tables[MODEL]):
            return chosen
    return []


def _gives_away(rows: Codes, pairs: Codes) -> bool:
    """Whether a predicate holds for just one class, or is the target under other names."""
    if rows.shape[1] not in (1, 2):
        return False
    stated = {key: tuple(rest) for key, *rest in rows.tolist()}
    if rows.shape[1] == 2 and len(stated) != len(rows):
        return False
    links = {(stated.get(key), name) for key, name in pairs.tolist()}
    told, classes = ({link[side] for link in links} for side in (0, 1))
    return len(links) == len(told) == len(classes) > 1


def _reachable(columns: dict[Predicate, list[Column]]) -> dict[Predicate, list[Column]]:
    """The predicates that a chain of shared variables links to the example, nearest first."""
    known, found = {KEY_TYPE}, dict[Predicate, list[Column]]()
    while near := {
        predicate: own
        for predicate, own in columns.items()
        if predicate not in found and any(each.type in known for each in own)
    }:
        for own in near.values():
            entry = next((e for e in own if e.type == KEY_TYPE), None)
            (entry or next(each for each in own if each.type in known)).is_input = True
        known |= {each.type for own in near.values() for each in own if each.is_link}
        found |= near
    return found


class _Writer:
    """The declarations for one predicate. In a model, its first column is not written."""

    def __init__(self, columns: list[Column], in_model: bool, keys: set[int]) -> None:
        self._keys = keys
        self._columns, self._shown = columns, columns[in_model:]
        self._name = atom_text(columns[0].predicate.name)
        self._things = [each for each in columns if each.is_link and not each.is_input]

    def declaration(self) -> Iterator[str]:
        if types := [atom_text(each.type) for each in self._shown]:
            yield f"type({self._name}({', '.join(types)}))."

    def rmodes(self) -> Iterator[str]:
        limit = f"{_MOST_USES}: " if self._things else ""
        if self._things or not any(each.values >= self._keys for each in self._columns):
            yield f"rmode({limit}{self._literal({})})."
        for column in (each for each in self._shown if not each.is_input):
            # The name of a thing that belongs to one example says nothing about another.
            shared = not column.is_link or (
                column is self._columns[-1] and len(self._things) == 1 and len(column.values) > FEW
            )
            few = column.kind == "name" or len(column.values) <= _MOST_WHOLE_CONSTANTS
            is_constant = column.kind in ("name", "whole") and shared and few and column.repeats
            # Where a number is an amount and not a code, thresholds serve better.
            if is_constant and (column.kind == "name" or self._things or len(column.values) <= 2):
                others = limit if set(self._things) - {column} else ""
                yield f"rmode({others}{self._literal({column: '#'})})."
            is_number = column.kind in ("whole", "real") and not column.is_link
            if is_number and len(column.values) > 2 and not (is_constant and self._things):
                categories = (e for e in self._shown if e.kind == "name" and not e.is_link)
                # In value(Example, Attribute, Number), a number means nothing without its name.
                named = {} if self._things else dict.fromkeys(categories, "#")
                yield f"rmode({limit}({self._literal(named | {column: '-X'})}, X >= #X))."

    def lookaheads(self) -> Iterator[str]:
        plain = all(each.is_link for each in self._columns)
        is_bridge = len(self._things) > 1 or (plain and self._things)
        is_common = self._columns[0].facts >= len(self._keys)
        if is_bridge and is_common and self._things[-1].type != KEY_TYPE:
            arguments = ("X" if each is self._things[-1] else "_" for each in self._shown)
            yield f"auto_lookahead({self._name}({', '.join(arguments)}), [X])."

    def _literal(self, chosen: dict[Column, str]) -> str:
        def argument(column: Column) -> str:
            name = "K" if column.is_input and column.type == KEY_TYPE else f"A{column.position}"
            if not column.is_link:
                return "_"
            return f"{'+' if column.is_input else '+-' if column is self._things[0] else '-'}{name}"

        arguments = [chosen.get(each) or argument(each) for each in self._shown]
        return f"{self._name}({', '.join(arguments)})" if arguments else self._name
