"""The expected lists follow ACE's rules for modes, limits and lookahead, worked by hand."""

from protlog.bias.reader import parse_bias
from protlog.bias.refinement import Refiner, Scope, Typed
from protlog.engine.templates import Choices
from protlog.kb.terms import Var

TYPED = "predict(t(+key, -class)). typed_language(yes). type(p(key, obj)). type(r(obj, obj)).\n"


def refiner(text):
    return Refiner(parse_bias(text), lambda _: Choices(()))


def listed(operator, *variables, used=()):
    scope = Scope(operator.root.variables + tuple(Typed(Var(v), t) for v, t in variables), used)
    return [", ".join(map(str, each.template.literals)) for each in operator.refinements(scope)]


def test_inputs_are_tried_newest_first_and_then_a_new_variable():
    found = listed(refiner(TYPED + "rmode(p(+K, +-X))."), ("A", "obj"), ("N", "num"), ("B", "obj"))
    assert found == ["p(Key, B)", "p(Key, A)", "p(Key, New0)"]


def test_a_variable_of_the_same_literal_counts_as_existing():
    mode = "rmode(r(+-X, +-Y))."
    assert listed(refiner(TYPED + mode)) == ["r(New0, New0)", "r(New0, New1)"]
    assert listed(refiner(TYPED + "intra_literal_sharing(no). " + mode)) == ["r(New0, New1)"]


def test_without_types_any_variable_is_an_input():
    assert listed(refiner("rmode(q(+X))."), ("A", None)) == ["q(A)", "q(Key)"]


def test_a_type_variable_asks_for_equal_types():
    operator = refiner(TYPED + "type(eq(T, T)). rmode(eq(+X, +Y)).")
    assert listed(operator, ("A", "obj")) == ["eq(A, A)", "eq(Key, Key)"]


def test_a_limit_counts_uses_of_its_own_declaration():
    operator = refiner(TYPED + "rmode(2: p(+K, -X)). rmode(1: p(+K, a)).")
    first, second = (each.rmode for each in operator.refinements(operator.root))
    assert listed(operator, used=(first, second)) == ["p(Key, New0)"]
    assert listed(operator, used=(first, first)) == ["p(Key, a)"]


def test_lookahead_chains_to_its_depth_and_lists_longer_tests_first():
    text = TYPED + "rmode(p(+K, -X)). lookahead(p(K, X), r(X, Y)). lookahead(r(X, Y), r(Y, Z))."
    one, two = "p(Key, New0)", "p(Key, New0), r(New0, New1)"
    assert listed(refiner(text + " max_lookahead(0).")) == [one]
    assert listed(refiner(text)) == [two, one]
    assert listed(refiner(text + " max_lookahead(2).")) == [two + ", r(New1, New2)", two, one]


def test_only_variables_that_a_mode_can_take_stay_in_scope():
    operator = refiner(TYPED + "type(w(key, obj, num)). rmode(w(+K, -X, -N)). rmode(r(+X, -Y)).")
    refinement = operator.refinements(operator.root)[0]
    names = {Var("New0"): Var("A"), Var("New1"): Var("B")}
    scope = operator.after(operator.root, refinement, names)
    assert scope.variables[1:] == (Typed(Var("A"), "obj"),)


def test_a_backslash_asks_for_a_variable_unlike_those_of_its_type():
    found = listed(refiner(TYPED + r"rmode(p(+K, +-\X))."), ("A", "obj"), ("N", "n"), ("B", "obj"))
    assert found[2:] == ["p(Key, New0)", r"p(Key, New0), New0 \== B, New0 \== A"]


def test_variables_inside_a_negation_stay_there():
    operator = refiner(TYPED + r"rmode((\+ (p(+K, -X), r(+Y, +Z)), p(K, +-W))).")
    assert listed(operator) == [r"\+ (p(Key, Local0), r(Local0, Local0)), p(Key, New0)"]
    assert operator.refinements(operator.root)[0].introduced == (Typed(Var("New0"), "obj"),)


def test_listed_constants_of_one_group_go_together():
    found = listed(refiner("rmode(q(+K, #(1, [a, c]), #(1, [b, d])))."))
    assert found == ["q(Key, a, b)", "q(Key, c, d)"]


def test_automatic_lookahead_takes_the_rmodes_that_use_its_variable():
    text = TYPED + "rmode(p(+K, -X)). rmode(r(+X, -Y)). auto_lookahead(p(K, X), [X])."
    found = listed(refiner(text), ("A", "obj"))
    assert found == ["p(Key, New0), r(New0, New1)", "p(Key, New0)", "r(A, New0)"]


def test_exhaustive_lookahead_adds_any_second_step():
    text = TYPED + "rmode(r(+X, -Y)). max_lookahead(0). exhaustive_lookahead(1)."
    found = listed(refiner(text), ("A", "obj"))
    assert found == ["r(A, New0), r(New0, New1)", "r(A, New0), r(A, New1)", "r(A, New0)"]
    assert listed(refiner(text + " max_query_len(1)."), ("A", "obj")) == ["r(A, New0)"]


def test_the_length_limit_counts_the_query_too():
    operator = refiner(TYPED + "rmode(p(+K, -X)). max_query_len(1).")
    (first,) = operator.refinements(operator.root)
    assert not operator.refinements(operator.after(operator.root, first, {Var("New0"): Var("A")}))


def test_the_root_goes_before_the_first_test_of_a_path():
    operator = refiner(TYPED + "root((t(K, C), p(K, X))). rmode(r(+X, -Y)).")
    (first,) = operator.refinements(operator.root)
    assert list(map(str, first.template.literals)) == ["p(Key, New0)", "r(New0, New1)"]
    scope = operator.after(operator.root, first, {Var("New0"): Var("A"), Var("New1"): Var("B")})
    later = [str(each.template.literals[0]) for each in operator.refinements(scope)]
    assert later == ["r(B, New0)", "r(A, New0)"]


def test_an_aggcondition_is_an_rmode_for_each_function_and_comparison():
    found = listed(refiner(TYPED + "aggcondition([count, max], p(+K, X), X, [>=, <], [1])."))
    assert found == [
        f"aggregate({function}, p(Key, Local0), Local0, New0), New0 {operator} Slot0"
        for function in ("count", "max")
        for operator in (">=", "<")
    ]
