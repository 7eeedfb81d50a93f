:- module(protlog_prompt,
          [ print_answers/5,            % +Session, +Text, +Paging, +Most, -Done
            answer_table/3,             % +Session, +Text, -Table
            goal_of/3                   % +Session, +Text, -Goal
          ]).
:- use_module(library(apply), [exclude/3, maplist/3]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module(library(solution_sequences), [call_nth/2]).
:- use_module(dependencies, [called_goal/2]).
:- use_module(guard, [check_goals/3, clear_once/2]).
:- use_module(jobs, [working_on/1]).
:- use_module(problems, [problem/2]).

/** <module> Answering goals that a user types
*/

%!  goal_of(+Session, +Text, -Goal) is det.
%
%   The goal in Text, whose final full stop is optional.

goal_of(Session, Text, Goal) :-
    read_goal(Session, Text, Goal, _).

read_goal(Session, Text, Goal, Shown) :-
    catch(read_two(Session, Text, Term, Names, Rest),
          error(syntax_error(_), _),
          ( string_concat(Text, "\n.", Stopped), read_two(Session, Stopped, Term, Names, Rest) )),
    (   subsumes_term((?- _), Term)
    ->  Term = (?- Goal)
    ;   Goal = Term
    ),
    (   callable(Goal),
        Goal \== end_of_file,
        Rest == end_of_file
    ->  exclude(hidden, Names, Shown)
    ;   problem('give one goal. Join several with commas.', [])
    ).

read_two(Session, Text, First, Names, Second) :-
    setup_call_cleanup(
        open_string(Text, In),
        ( read_term(In, First, [module(Session), variable_names(Names), quasi_quotations(_)]),
          read_term(In, Second, [quasi_quotations(_)])
        ),
        close(In)).

hidden(Name = _) :-
    sub_atom(Name, 0, _, _, '_').

checked_goal(Session, Text, Goal, Names) :-
    read_goal(Session, Text, Goal, Names),
    forall(( called_goal(Goal, Called), nonvar(Called) ), clear_once(Session, Called)),
    check_goals(Session, [Goal], _).

%!  answer_table(+Session, +Text, -Table) is det.
%
%   Table is [Names|Rows]: the goal's variables, and their values in each answer.

answer_table(Session, Text, [Names|Rows]) :-
    checked_goal(Session, Text, Goal, Bindings),
    maplist(as_pair, Bindings, Pairs),
    pairs_keys_values(Pairs, Names, Values),
    findall(Values, Session:Goal, Rows).

as_pair(Name = Value, Name-Value).

%!  print_answers(+Session, +Text, +Paging, +Most, -Done) is det.
%
%   Print a goal's answers, one to a line and at most Most (or `inf`). With Paging `true`, wait
%   after each for a key that asks for the next.

print_answers(Session, Text, Paging, Most, done) :-
    set_stream(user_output, encoding(utf8)),
    set_output(user_output),
    checked_goal(Session, Text, Goal, Names),
    call_cleanup(print_each(Session:Goal, Names, Paging, Most), flush_output).

print_each(Goal, Names, true, Most) :-
    (   call_nth(call_cleanup(Goal, Exhausted = true), Count),
        print_bindings(Names),
        (   ( Exhausted == true ; Count == Most ; \+ wants_more(Count) )
        ->  format('.~n')
        ;   format(' ;~n'),
            fail
        )
    ->  true
    ;   format('false.~n')
    ).
print_each(Goal, Names, false, Most) :-
    Seen = seen(_),
    (   call_nth(Goal, Count),
        nb_setarg(1, Seen, Count),
        print_bindings(Names),
        format('.~n'),
        Count == Most
    ->  true
    ;   arg(1, Seen, Last),
        var(Last)
    ->  format('false.~n')
    ;   true
    ).

wants_more(Count) :-
    flush_output,
    working_on(paused),
    get_single_char(Key),
    working_on(Count),
    memberchk(Key, `; \tn`).

print_bindings(Names) :-
    exclude(unbound, Names, Bound),
    copy_term_nat(Bound, Copy),
    numbervars(Copy, 0, _, [singletons(true)]),
    maplist(binding_text, Copy, Texts),
    (   Texts == []
    ->  write(true)
    ;   atomic_list_concat(Texts, ', ', Line),
        write(Line)
    ).

unbound(_ = Value) :-
    var(Value).

binding_text(Name = Value, Text) :-
    Options = [quoted(true), numbervars(true), spacing(next_argument), priority(699), cycles(true)],
    format(atom(Text), '~w = ~W', [Name, Value, Options]).
