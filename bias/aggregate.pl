% The aggregates of the bias language. Rules files that use one carry these clauses.

%!  aggregate(+Function, :Goal, ?Variable, ?Result) is semidet.
%
%   Result sums up the values of Variable, one for each distinct solution of Goal.

aggregate(Function, Goal, Variable, Result) :-
    % Variables that a solution leaves unbound must not make it differ from its repeats.
    findall(Variable-Goal, ( Goal, numbervars(Variable-Goal, 0, _) ), Found),
    sort(Found, Solutions),
    pairs:pairs_keys(Solutions, Values),
    aggregate_values(Function, Values, Summary),
    Result = Summary.

%!  aggregate_values(+Function, +Sorted, -Summary) is semidet.

aggregate_values(count, Values, Count) :-
    length(Values, Count).
aggregate_values(count_dist, Values, Count) :-
    sort(Values, Distinct),
    length(Distinct, Count).
aggregate_values(min, [Least|_], Least).
aggregate_values(max, Values, Greatest) :-
    lists:last(Values, Greatest).
aggregate_values(sum, Values, Sum) :-
    lists:sum_list([0.0|Values], Sum).
aggregate_values(avg, [First|Rest], Mean) :-
    aggregate_values(sum, [First|Rest], Sum),
    length([First|Rest], Count),
    Mean is Sum / Count.
aggregate_values(mode, Values, Commonest) :-
    lists:clumped(Values, Counted),
    sort(2, @>=, Counted, [Commonest-_|_]).
