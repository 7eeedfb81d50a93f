:- module(protlog_loader,
          [ load_file/5,                % +Session, +Kind, +Path, +Name, -Done
            load_facts/4,               % +Session, +Path, +Name, +Divert
            load_quoted/3               % +Session, +Quoted, -Done
          ]).
:- autoload(library(error), [instantiation_error/1, must_be/2]).
:- autoload(library(listing), [portray_clause/1]).
:- use_module(library(lists), [member/2]).
:- use_module(library(terms), [term_size/2]).
:- use_module(jobs, [working_on/1]).
:- use_module(problems, [problem/2, problem_of/2]).
:- use_module(session, [trusted/1, source_clause/5, declared/3, local_predicate/2]).

/** <module> Reading files into a session without running them

consult/1 runs whatever directives and expansion hooks a file holds. Here each term is read and
asserted instead, which is also about three times faster.
*/

%!  load_file(+Session, +Kind, +Path, +Name, -Done) is det.
%
%   Load the UTF-8 file at Path, which messages call Name. Kind is one of:
%
%     - facts: ground facts only. No directive is ever run. An `app.n` beside an `app.f` holds
%       Aleph's negative examples, each of which is stored as neg(Fact). A clause in one of ACE's
%       `.kb` files is stored as text, in quoted_clause(Name, Line, Text).
%     - lists: such facts in lists, which are read in half the time.
%     - program: clauses, whose source is kept.
%     - either: a file that may be of both kinds.
%
%   @throws problem(at(Name, Line, Column), Message) at the first term that is refused.

load_file(Session, Kind, Path, Name, done) :-
    (   Kind == facts
    ->  load_facts(Session, Path, Name, none)
    ;   load(Kind, Session, Path, Name)
    ).

%!  load_facts(+Session, +Path, +Name, +Divert) is det.
%
%   Load a fact file, but for the facts for which call(Divert, Fact) succeeds. Divert may be `none`.

load_facts(Session, Path, Name, Divert) :-
    load(facts(Divert), Session, Path, Name).

load(Kind, Session, Path, Name) :-
    working_on(paused),
    setup_call_cleanup(
        open(Path, read, In, [encoding(utf8)]),
        catch(load_terms(Kind, In, Session, Name), Error, locate(Error, In, Name)),
        close(In)).

locate(Error, In, Name) :-
    (   Error = error(syntax_error(_), file(_, Line, Offset, _))
    ->  Column is Offset + 1
    ;   line_count(In, Line),
        Column = 0
    ),
    problem_of(Error, problem(_, Message)),
    throw(problem(at(Name, Line, Column), Message)).

% Asking for quasi quotations keeps read_term/3 from running their parsers.
load_terms(facts(Divert), In, Session, Name) :-
    !,
    file_name_extension(Stem, Extension, Name),
    (   Extension == n,
        file_name_extension(Stem, f, Positives),
        exists_file(Positives)
    ->  Negative = true
    ;   Negative = false
    ),
    (   Extension == kb
    ->  Options = [term_position(Start), variable_names(Names)]
    ;   Options = []
    ),
    (   Negative-Divert == false-none
    ->  Quick = true
    ;   Quick = false
    ),
    Reading = [module(Session), quasi_quotations(_)|Options],
    repeat,
    read_term(In, Term, Reading),
    (   Quick == true,
        is_simple(Term)
    ->  assertz(Session:Term),
        fail
    ;   Term == end_of_file
    ->  !
    ;   subsumes_term(begin(model(_)), Term)
    ->  load_model(Term, In, Session),
        fail
    ;   Extension == kb,
        subsumes_term((_ :- _), Term)
    ->  stream_position_data(line_count, Start, Line),
        quote_clause(Term, Names, Session, Name, Line),
        fail
    ;   Negative == true,
        is_fact(Term)
    ->  assertz(Session:neg(Term)),
        fail
    ;   Divert \== none,
        is_fact(Term),
        call(Divert, Term)
    ->  fail
    ;   add_fact(Term, Session),
        fail
    ).
load_terms(lists, In, Session, _) :-
    !,
    repeat,
    read_term(In, Facts, [module(Session), quasi_quotations(_)]),
    (   Facts == end_of_file
    ->  !
    ;   must_be(list, Facts),
        member(Fact, Facts),
        ( is_simple(Fact) -> assertz(Session:Fact) ; add_fact(Fact, Session) ),
        fail
    ).
load_terms(Kind, In, Session, Name) :-
    repeat,
    read_term(In, Term,
              [module(Session), quasi_quotations(_), term_position(Start), variable_names(Names)]),
    (   Term == end_of_file
    ->  !
    ;   Kind == either,
        subsumes_term(begin(model(_)), Term)
    ->  load_model(Term, In, Session),
        fail
    ;   Kind == either,
        is_fact(Term)
    ->  store_fact(Term, Session),
        fail
    ;   stream_position_data(line_count, Start, Line),
        add_term(Term, Session, at(Name, Line, 0), Names),
        fail
    ).

% A rules file has its own copy of the clauses that it needs. It would not heed another.
quote_clause((Head :- Body), _, Session, _, _) :-
    once(source_clause(Session, rule/5, _, _, _)),
    !,
    (   callable(Head),
        functor(Head, Name, Arity),
        Name/Arity \== class/2,
        ( source_clause(Session, Name/Arity, _, _, _) ; declared(Session, _, Name/Arity) ),
        portrayed((Head :- Body), Text),
        \+ ( source_clause(Session, Name/Arity, _, Known, _), portrayed(Known, Text) )
    ->  problem('the rules use ~q, and were learned without this clause of it. \c
                 Learn again, or add the clause to the rules file.', [Name/Arity])
    ;   true
    ).
quote_clause(Clause, Names, Session, Name, Line) :-
    format(atom(Text), '~W', [Clause, [quoted(true), ignore_ops(true), variable_names(Names)]]),
    atom_string(File, Name),
    assertz(Session:quoted_clause(File, Line, Text)).

% As in a rules file, where brackets round a conjunction are gone.
portrayed(Clause, Text) :-
    with_output_to(string(Text), portray_clause(Clause)).

%!  load_quoted(+Session, +Quoted, -Done) is det.
%
%   Load the clauses in a list of [Name, Line, Text]. They come from fact files, whose goals never
%   run unchecked.

load_quoted(Session, Quoted, done) :-
    forall(member([Name, Line, Text], Quoted),
           catch(add_quoted(Text, Session, at(Name, Line, 0)), Error,
                 ( problem_of(Error, problem(_, Message)),
                   throw(problem(at(Name, Line, 0), Message))
                 ))).

add_quoted(_, Session, _) :-
    trusted(Session),
    !,
    problem('--trust does not extend to a fact file. Move this clause to a background file.', []).
add_quoted(Text, Session, Place) :-
    term_string(Clause, Text, [quasi_quotations(_), variable_names(Names)]),
    add_term(Clause, Session, Place, Names).

% ACE's models format. Each fact of a model gets its id as a first argument, model/1 lists the ids,
% and model_predicate/2 the predicates. Blocks whose facts hold the id already are in key format.
load_model(begin(model(Id)), In, Session) :-
    model_facts(In, Session, Id, Facts),
    dynamic([Session:model/1, Session:model_predicate/2]),
    (   \+ Session:model_predicate(_, _),
        forall(member(Fact, Facts), ( compound(Fact), arg(1, Fact, Id) )),
        member(Fact, Facts),
        arg(2, Fact, _)
    ->  forall(member(Keyed, Facts), add_fact(Keyed, Session))
    ;   ground(Id),
        Session:model(Id)
    ->  problem('there is a model ~q already. Give each model an id of its own.', [Id])
    ;   add_fact(model(Id), Session),
        forall(member(Fact, Facts), add_model_fact(Fact, Id, Session))
    ).

model_facts(In, Session, Id, Facts) :-
    read_term(In, Term, [module(Session), quasi_quotations(_)]),
    (   Term =@= end(model(Id))
    ->  Facts = []
    ;   member(Boundary, [end_of_file, begin(model(_)), end(model(_))]),
        subsumes_term(Boundary, Term)
    ->  problem('the model ~q has not ended. Add end(model(~q)) after its facts.', [Id, Id])
    ;   is_fact(Term)
    ->  Facts = [Term|Later],
        model_facts(In, Session, Id, Later)
    ;   add_fact(Term, Session),
        model_facts(In, Session, Id, Facts)
    ).

add_model_fact(Fact, Id, Session) :-
    Fact =.. [Name|Arguments],
    Keyed =.. [Name, Id|Arguments],
    add_fact(Keyed, Session),
    functor(Fact, Name, Arity),
    (   Session:model_predicate(Name, Arity)
    ->  true
    ;   assertz(Session:model_predicate(Name, Arity))
    ).

% The commonest facts, which need none of the checks of add_fact/2.
is_simple(protein(P)) :- atomic(P).
is_simple(genome(P, Genome)) :- atomic(P), atomic(Genome).
is_simple(class(P, Class)) :- atomic(P), atomic(Class).
is_simple(interpro(P, Entry)) :- atomic(P), atomic(Entry).
is_simple(signature(P, Signature)) :- atomic(P), atomic(Signature).
is_simple(keyword(P, Keyword)) :- atomic(P), atomic(Keyword).
is_simple(taxon(P, Taxon)) :- atomic(P), atomic(Taxon).
is_simple(tm(P, Segments)) :- atomic(P), atomic(Segments).
is_simple(mm(P, Daltons)) :- atomic(P), atomic(Daltons).
is_simple(pI(P, Ph)) :- atomic(P), atomic(Ph).
is_simple(blastmatchGo(P, Term, Share)) :- atomic(P), atomic(Term), atomic(Share).
is_simple(blastmatchSw(P, Keyword, Share)) :- atomic(P), atomic(Keyword), atomic(Share).

is_fact(Term) :-
    ground(Term),
    callable(Term),
    \+ reserved(Term).

reserved((_ :- _)).
reserved((:- _)).
reserved((?- _)).
reserved((_ --> _)).
reserved((_ => _)).
reserved('?=>'(_, _)).
reserved(_:_).
reserved([_|_]).
reserved((_ *-> _)).                    % compiled in line, whatever a module defines under the name
reserved('|'(_, _)).
reserved(@(_, _)).
reserved($(_)).
reserved(Call) :-
    compound(Call),
    compound_name_arity(Call, call, _).
reserved(term_expansion(_, _)).
reserved(term_expansion(_, _, _, _)).
reserved(goal_expansion(_, _)).
reserved(goal_expansion(_, _, _, _)).

add_fact(Term, Session) :-
    is_fact(Term),
    !,
    store_fact(Term, Session).
add_fact(Term, Session) :-
    directive(Term, Directive),
    !,
    (   declaration(Directive, Session)
    ->  true
    ;   problem('a fact file is only data, and this directive is not a declaration. \c
                 Remove it, or move it to a background file.', [])
    ).
add_fact(Term, _) :-
    callable(Term),
    \+ reserved(Term),
    !,
    problem('this fact holds a variable. Put quotes round names that start with a capital, \c
             as in \'IPR000023\'.', []).
add_fact(_, _) :-
    problem('a fact file is only data, and this is not a fact. \c
             Rules belong in a background file (--background).', []).

store_fact(sequence(Id, Residues), Session) :-
    local_predicate(Session, sequence(_, _)),
    once(clause(Session:sequence(Id, Known), true)),
    Known \== Residues,
    problem('the id ~w has two different sequences. Give each protein an id of its own, \c
             for example with the genome\'s name in front.', [Id]).
% Each genome's file repeats these, and with N copies of each link an ontology has N^depth paths.
store_fact(is_a(Term, Parent), Session) :-
    is_stored(is_a(Term, Parent), Session),
    !.
store_fact(label(Id, Name), Session) :-
    is_stored(label(Id, Name), Session),
    !.
store_fact(Fact, Session) :-
    term_size(Fact, Cells),
    (   Cells > 200,
        deeper_than(200, Fact)
    ->  problem('this fact is nested more than 200 deep. Write a list, or several facts.', [])
    ;   assertz(Session:(Fact :- true))
    ).

is_stored(Fact, Session) :-
    local_predicate(Session, Fact),
    clause(Session:Fact, true).

% The items of a list are all at one level.
deeper_than(Levels, Term) :-
    compound(Term),
    (   Levels =:= 0
    ->  true
    ;   ( is_list(Term) -> member(Part, Term) ; arg(_, Term, Part) ),
        Left is Levels - 1,
        deeper_than(Left, Part)
    ).

directive(Term, Directive) :-
    nonvar(Term),
    (   Term = (:- Directive)
    ;   Term = (?- Directive)
    ),
    callable(Directive).

add_term(Term, Session, _, _) :-
    directive(Term, Directive),
    !,
    run_directive(Directive, Session).
add_term(Term, Session, Place, Names) :-
    translated(Term, Clause, Head),
    (   callable(Head),
        \+ reserved(Head)
    ->  functor(Head, Name, Arity),
        ( Clause == Head -> assertz(Session:(Head :- true)) ; assertz(Session:Clause) ),
        assertz(source_clause(Session, Name/Arity, Place, Clause, Names))
    ;   problem('this is not a clause that can be loaded. Write Head :- Body, not =>, for a \c
                 predicate of your own, with no module in front and no expansion hook.', [])
    ).

translated(Term, Term, Term) :-
    var(Term),
    !.
translated((Head --> Body), Clause, ClauseHead) :-
    !,
    dcg_translate_rule((Head --> Body), Clause),
    Clause = (ClauseHead :- _).
translated((Head :- Body), (Head :- Body), Head) :-
    !.
translated(Fact, Fact, Fact).

run_directive(Directive, Session) :-
    declaration(Directive, Session),
    !.
run_directive(Directive, _) :-
    needless(Directive),
    !.
run_directive(Directive, Session) :-
    harmless(Directive, Session),
    !,
    assertz(declared(Session, directive, Directive)).
run_directive(Directive, Session) :-
    trusted(Session),
    !,
    working_on(0),
    (   call(Session:Directive)
    ->  working_on(paused),
        assertz(declared(Session, directive, Directive))
    ;   problem('this directive failed.', [])
    ).
run_directive(_, _) :-
    problem('this directive could run programs or touch files, so it was not run. \c
             Remove it, or pass --trust if you trust the file.', []).

declaration(encoding(_), _).            % the text was decoded before it got here
declaration(style_check(_), _).
declaration(Directive, Session) :-
    Directive =.. [Kind, Specification],
    memberchk(Kind, [dynamic, discontiguous, multifile]),
    declare_each(Specification, Kind, Session).

% These libraries load by themselves when called. Loading one early can change how SWI-Prolog
% compiles later clauses, so the directive must not reach a rules file either.
needless(Directive) :-
    loads_library(Directive, Library),
    memberchk(Library, [ aggregate, apply, assoc, dicts, dif, error, lists, ordsets, pairs, pcre,
                         solution_sequences, strings, tabling, ugraphs, when, yall ]).
needless(module(_, _)).

loads_library(Directive, Library) :-
    ground(Directive),
    Directive =.. [Load, library(Library)|_],
    memberchk(Load, [use_module, ensure_loaded]).

harmless(table(Specification), Session) :-
    forall(indicator(Specification, Tabled), tabled_indicator(Tabled, _)),
    forall(( indicator(Specification, Tabled), tabled_indicator(Tabled, Indicator) ),
           ( dynamic(Session:Indicator),
             table(Session:Tabled),
             assertz(declared(Session, table, Indicator-Tabled))
           )).
harmless(op(Priority, Type, Name), Session) :-
    atom(Name),
    op(Priority, Type, Session:Name).
harmless(set_prolog_flag(double_quotes, Value), Session) :-
    set_prolog_flag(Session:double_quotes, Value).
harmless(Directive, Session) :-
    loads_library(Directive, Library),
    memberchk(Library, [dcg/basics, dcg/high_order]),
    use_module(Session:library(Library)).

% Modes that name a predicate to call are not accepted.
tabled_indicator(Indicator, Indicator) :-
    plain_indicator(Indicator),
    !.
tabled_indicator(Head, Name/Arity) :-
    compound(Head),
    \+ reserved(Head),
    compound_name_arity(Head, Name, Arity),
    forall(arg(_, Head, Mode), memberchk(Mode, [index, min, max, first, last, sum])).

declare_each(Specification, Kind, Session) :-
    ground(Specification),
    forall(indicator(Specification, Indicator), plain_indicator(Indicator)),
    forall(indicator(Specification, Indicator),
           ( dynamic(Session:Indicator),
             assertz(declared(Session, Kind, Indicator))
           )).

indicator(Specification, _) :-
    var(Specification),
    !,
    instantiation_error(Specification).
indicator((First, Rest), Indicator) :-
    !,
    (   indicator(First, Indicator)
    ;   indicator(Rest, Indicator)
    ).
indicator(List, Indicator) :-
    is_list(List),
    !,
    member(Indicator, List).
indicator(Indicator, Indicator).

plain_indicator(Name/Arity) :-
    atom(Name),
    integer(Arity),
    functor(Head, Name, Arity),
    \+ reserved(Head).
