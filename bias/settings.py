"""The settings that a bias file may hold, and the values that each accepts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from protlog.kb.errors import InputError, did_you_mean
from protlog.kb.terms import Compound, Term, plain_text, term_text


@dataclass
class Settings:
    """The defaults are ACE's."""

    minimal_cases: int | None = None
    """Left open because its default depends on the task."""
    heuristic: str = "gainratio"
    pruning: str = "c45"
    confidence_level: float = 0.25
    accuracy: float = 1.0
    tilde_maxdepth: int | None = None
    max_lookahead: int = 1
    typed_language: str = "no"
    intra_literal_sharing: str = "yes"
    discretization: int = 0
    discretize: str = "entropy"
    classes: tuple[Term, ...] = ()
    load: str = "key"
    tilde_mode: str = "classify"
    ftest: float = 0.05
    exhaustive_lookahead: int = 0
    max_query_len: int | None = None
    m_estimate: Term = "none"

    def assign(self, name: str, value: Term) -> None:
        rule = _RULES[name]
        if not rule.accepts(value):
            hint = did_you_mean(plain_text(value), rule.words)
            raise InputError(f"{name} must be {rule.wanted}, not {term_text(value)}.{hint}")
        setattr(self, name, rule.convert(value))


class _Rule(NamedTuple):
    wanted: str
    accepts: Callable[[Any], bool]
    convert: Callable[[Any], object] = lambda value: value
    words: tuple[str, ...] = ()


def _one_of(*words: str) -> _Rule:
    return _Rule(f"one of {', '.join(words)}", lambda value: value in words, words=words)


def _whole_from(lowest: int) -> _Rule:
    return _Rule(f"a whole number from {lowest}", lambda n: isinstance(n, int) and n >= lowest)


def _share_up_to(highest: float) -> _Rule:
    wanted = f"a number above 0 and at most {highest:g}"
    return _Rule(wanted, lambda share: isinstance(share, int | float) and 0 < share <= highest)


def _whole_or_inf(lowest: int) -> _Rule:
    return _Rule(
        f"a whole number from {lowest}, or inf",
        lambda n: n == "inf" or _whole_from(lowest).accepts(n),
        lambda n: None if n == "inf" else n,
    )


def _is_m_estimate(value: Term) -> bool:
    match value:
        case Compound("m", (int(weight) | float(weight),)):
            return weight >= 0
        case Compound("m", (int(weight) | float(weight), prior)):
            shares = prior if isinstance(prior, tuple) else (prior,)
            return weight >= 0 and all(isinstance(p, int | float) and 0 <= p <= 1 for p in shares)
    return value in ("none", "laplace")


def _is_bounds(value: Term) -> bool:
    match value:
        case Compound("bounds", (int(count),)):
            return count > 0
    return False


_RULES = {
    "minimal_cases": _whole_from(1),
    "heuristic": _one_of("gainratio", "gain"),
    "pruning": _one_of("c45", "c45_nosafepruning", "safe", "none"),
    "confidence_level": _share_up_to(0.5),
    "accuracy": _share_up_to(1),
    "tilde_maxdepth": _whole_or_inf(0),
    "max_query_len": _whole_or_inf(1),
    "exhaustive_lookahead": _whole_from(0),
    "load": _one_of("key", "models", "examples"),
    "tilde_mode": _one_of("classify", "regression"),
    "ftest": _share_up_to(1),
    "m_estimate": _Rule("none, laplace, m(M) or m(M, Prior)", _is_m_estimate),
    "max_lookahead": _whole_from(0),
    "typed_language": _one_of("yes", "no"),
    "intra_literal_sharing": _one_of("yes", "no"),
    "discretization": _Rule(
        "bounds(N), with N from 1, or none",
        lambda value: value == "none" or _is_bounds(value),
        lambda value: 0 if value == "none" else value.args[0],
    ),
    "discretize": _one_of("entropy", "equal_freq"),
    "classes": _Rule("a list", lambda value: isinstance(value, tuple)),
}
NAMES = frozenset(_RULES)

IGNORED = frozenset(
    """combination_rule execute granularity huge language_warnings load_package log_queries
    minfreq outerloop output_options precompute prune_rules
    query_batch_size report_timings resume
    sampling_strategy talking tilde_rst_optimization transform_queries use_package use_packs
    write_predictions""".split()
)
"""These concern only ACE's speed or its reports, as does any name that starts with `warmr_`."""

UNSUPPORTED: dict[str, Term | None] = {
    "stopping_criterion": "mincases",
    "query_length_bias": "short",
    "random_test_set": 0,
    "random_validation_set": 0,
    "leave_out": "false",
    "multiscore": "off",
    "odbc": "off",
    "expert_implicit_language": "off",
    "generation_order": "old",
    "default_preprocessing": "off",
    "default_min": 1,
    "complexity_penalty": 1.0,
}
"""ACE settings that would change the tree, each with the value that changes nothing."""
