:- use_module(fixture).
:- use_module('../../engine/prolog/wording').

:- begin_tests(wording).

failure(failed([], blastmatchGo(p, 'GO:1', _)), 'no close homolog has "translation" (GO:1)').
failure(failed([], blastmatchGo(p, 'GO:1', 1.0)), 'blastmatchGo(p, \'GO:1\', 1.0) is false').
failure(failed([], interpro(p, _)), 'interpro(p, _) has no solution').
failure(failed([], \+ red(_)), 'red(_) holds').
failure(failed([], interpro(p, 'IPR1')), 'it lacks the domain "~w ~n" (IPR1)').
failure(failed([], (in(p, A), red(A))), 'in(p, A), red(A) has no solution').
failure(failed([fact(blastmatchGo(p, t, 0.996))], 0.996 >= 1),
        '99.60% of the close homologs have t, but 0.996 >= 1 is false').
failure(failed([fact(mm(p, 900))], 900 > 1000), 'its mass is 900 Da, but 900 > 1000 is false').

test(failures, [forall(failure(Failure, Expected)), Text == Expected]) :-
    session("term_name('GO:1', translation). label('IPR1', '~w ~n').", Session),
    failure_text(Session, Failure, Text).

test(confidence_is_never_rounded_up, Text == 'right for 749 of 1000 training examples (0.74)') :-
    support_text(749/1000, Text).

:- end_tests(wording).
