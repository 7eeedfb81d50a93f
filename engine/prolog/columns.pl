:- module(protlog_columns,
          [ relation_codes/4,           % +Session, +Reader, +Indicator, -Table
            answer_codes/7              % +Session, +Reader, +Inputs, +Goal, +Outputs, +Rows, -Table
          ]).
:- use_module(library(lists), [list_to_set/2, member/2]).
:- autoload(library(occurs), [sub_term/2]).
:- autoload(library(solution_sequences), [limit/2]).
:- use_module(jobs, [each_item/3, working_on/1]).
:- use_module(problems, [problem/2]).
:- use_module(session, [symbol_table/3]).

/** <module> Facts and answers in bulk, as integer codes

A table is with_codes(NewTerms, Codes). Terms are numbered from 0 as they are first sent to a
Reader, and NewTerms lists those that it has not had before.
*/

%!  relation_codes(+Session, +Reader, +Indicator, -Table) is det.
%
%   The arguments of every fact of a predicate, row after row.

relation_codes(Session, Reader, Name/Arity, Table) :-
    working_on(paused),
    functor(Head, Name, Arity),
    Head =.. [_|Arguments],
    findall(Argument, ( Session:Head, member(Argument, Arguments) ), Terms),
    coded(Session, Reader, Terms, Table).

%!  answer_codes(+Session, +Reader, +Inputs, +Goal, +Outputs, +Rows, -Table) is det.
%
%   Call Goal with Inputs bound to each of Rows in turn. Each distinct answer gives the index of
%   its row and then its Outputs.

answer_codes(Session, Reader, Inputs, Goal, Outputs, Rows, Table) :-
    findall(Term,
            ( each_item(Rows, Index, Inputs),
              answer(Outputs, Session:Goal),
              member(Term, [Index|Outputs])
            ),
            Terms),
    working_on(paused),
    coded(Session, Reader, Terms, Table).

answer([], Goal) :-
    once(Goal).
answer([First|Rest], Goal) :-
    Most = 5_000_000,
    findall([First|Rest], limit(Most, Goal), Answers),
    (   length(Answers, Most)
    ->  problem('there is no end to the answers: stopped after ~D.', [Most])
    ;   \+ ground(Answers)
    ->  problem('an answer leaves an output without a value. Make every clause bind it.', [])
    ;   list_to_set(Answers, Distinct),
        member([First|Rest], Distinct)
    ).

coded(Session, Reader, Terms, with_codes(NewTerms, Codes)) :-
    (   symbol_table(Session, Reader, Trie)
    ->  true
    ;   trie_new(Trie),
        assertz(symbol_table(Session, Reader, Trie))
    ),
    trie_property(Trie, value_count(Next)),
    codes(Terms, Trie, Next, Codes, NewTerms).

codes([], _, _, [], []).
codes([Term|Terms], Trie, Next, [Code|Codes], NewTerms) :-
    (   trie_lookup(Trie, Term, Code)
    ->  codes(Terms, Trie, Next, Codes, NewTerms)
    ;   compound(Term),
        sub_term(Part, Term),
        is_dict(Part)
    ->  problem('~q holds a dict, which cannot be learned from. Use a compound term.', [Term])
    ;   Code = Next,
        trie_insert(Trie, Term, Code),
        Following is Next + 1,
        NewTerms = [Term|Later],
        codes(Terms, Trie, Following, Codes, Later)
    ).
