:- use_module(fixture).
:- use_module('../../engine/prolog/rule_index').

:- begin_tests(rule_index).

test(same_rules_in_the_same_order,
     [forall(member(Extra, [ "", "rule(t, cut, P, c, 1) :- has(P, y), !.",
                             "rule(t, faulty, P, c, 1) :- has(P, never), 1 > text.",
                             "rule(t, branches, P, c, 1) :- ( has(P, x) -> true ; P = s )." ])),
      After == Before]) :-
    format(string(Text),
           "has(p, x). has(p, y). has(q, y). has(q, y). share(p, x, 0.2). share(r, x, 0.9).
            wild(_, x).
            derived(P, z) :- has(P, x).
            opinions(_, []).
            rule(t, r1, P, c, 1) :- once(has(P, y)), has(P, x).
            ~w
            rule(t, r2, P, c, 1) :- share(P, x, F), F > 0.5.
            rule(u, r3, P, c, 1) :- has(P, y).
            rule(t, r4, P, c, 1) :- \\+ has(P, x).
            rule(t, r5, P, c, 1) :- derived(P, z).
            rule(t, r6, P, c, 1) :- wild(P, x).
            rule(t, r7, q, c, 1).
            rule(t, r8, P, c, 1) :- has(P, y).", [Extra]),
    session(Text, Session),
    Goal = ( member(P, [p, q, r, s]), member(Tree, [t, u]), Session:rule(Tree, Id, P, _, _) ),
    findall(P-Id, Goal, Before),
    index_rules(Session, _),
    findall(P-Id, Goal, After).

:- end_tests(rule_index).
