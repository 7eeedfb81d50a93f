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
