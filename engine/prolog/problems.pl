:- module(protlog_problems,
          [ problem/2,                  % +Format, +Arguments
            problem_at/3,               % +Place, +Format, +Arguments
            problem_of/2                % +Exception, -Problem
          ]).

/** <module> Exceptions as messages for users

A problem is problem(Place, Message), with Place `nowhere` or at(File, Line, Column). Exceptions
are worded here and not by print_message/2, which would run goals held in a thrown term.
*/

%!  problem(+Format, +Arguments) is det.
%!  problem_at(+Place, +Format, +Arguments) is det.
%
%   @throws problem(Place, Message), always.

problem(Format, Arguments) :-
    problem_at(nowhere, Format, Arguments).

problem_at(Place, Format, Arguments) :-
    format(string(Message), Format, Arguments),
    throw(problem(Place, Message)).

%!  problem_of(+Exception, -Problem) is det.

problem_of(Exception, Exception) :-
    ground(Exception),
    Exception = problem(Place, Message),
    string(Message),
    memberchk(Place, [nowhere, at(_, _, _)]),
    !.
problem_of(Exception, problem(nowhere, Message)) :-
    (   Exception = error(Formal, Context),
        nonvar(Formal),
        wording(Formal, Format, Arguments)
    ->  culprit(Context, Prefix)
    ;   Format = 'the goal threw ~W.',
        Arguments = [Exception, [quoted(true), max_depth(8)]],
        Prefix = ''
    ),
    format(string(Text), Format, Arguments),
    string_concat(Prefix, Text, Message).

culprit(Context, Prefix) :-
    subsumes_term(context(system:_, _), Context),
    !,
    Context = context(system:Indicator, _),
    format(string(Prefix), 'in ~q, ', [Indicator]).
culprit(_, '').

wording(instantiation_error, 'a variable has no value yet. Bind it in an earlier goal.', []).
wording(type_error(evaluable, Name/0), '~q is not a number.', [Name]).
wording(type_error(Type, Value), '~q is not of type ~w.', [Value, Type]).
wording(domain_error(Domain, Value), '~q is not a valid ~w.', [Value, Domain]).
wording(evaluation_error(Kind), 'the arithmetic has no result (~w).', [Kind]).
wording(existence_error(procedure, Qualified), 'there is no predicate ~q.', [Indicator]) :-
    strip_module(Qualified, _, Indicator).
wording(permission_error(_, static_procedure, Qualified),
        '~q is built into Prolog. Give your predicate another name.', [Indicator]) :-
    strip_module(Qualified, _, Indicator).
wording(io_error(write, _),
        'a temporary file cannot be written. Free some space, or set PROTLOG_CACHE.', []).
wording(resource_error(c_stack), 'a term is nested too deeply to be read.', []).
wording(resource_error(_),
        'Prolog ran out of memory, which usually means a recursion that never ends.', []).
wording(syntax_error(Kind),
        'syntax error: ~w. Check the brackets, quotes and full stops here.', [Words]) :-
    format(atom(Name), '~w', [Kind]),
    atomic_list_concat(Parts, '_', Name),
    atomic_list_concat(Parts, ' ', Words).
