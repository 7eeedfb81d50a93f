:- module(protlog_survey,
          [ outlook_rows/3,             % +Session, +Examples, -Rows
            proof_rows/5,               % +Session, +Question, +Detail, +Examples, -Rows
            evidence_rows/3,            % +Session, +Examples, -Rows
            rule_rows/2,                % +Session, -Rows
            test_words/3                % +Session, +Tests, -Words
          ]).
:- use_module(library(apply), [exclude/3, include/3, maplist/2, maplist/3, maplist/4, partition/4]).
:- use_module(library(listing), [portray_clause/3]).
:- use_module(library(lists), [append/2, append/3, member/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(calls, [candidate_tree/2, prediction_row/3, runners_up/3]).
:- use_module(dependencies, [conjuncts/2]).
:- use_module(explanation, [explanation/5]).
:- use_module(failures, [nearly_held/1]).
:- use_module(jobs, [each_item/3, working_on/1]).
:- use_module(proof_json, [explanation_json/3]).
:- use_module(proof_text, [moot/3]).
:- use_module(session, [source_clause/5]).
:- use_module(wording).

/** <module> Proofs and rules in bulk and in plain words, for reports and exports
*/

%!  outlook_rows(+Session, +Examples, -Rows) is det.
%
%   For each example, [Predictions, RunnersUp, Rules]: its rows of the table, [Class, Confidence]
%   pairs, and the rules that decided.

outlook_rows(Session, Examples, Rows) :-
    findall([Predictions, Runners, Rules],
            ( each_item(Examples, _, P),
              findall(Row, prediction_row(Session, P, Row), Predictions),
              runners_up(Session, P, Ranked),
              findall([Class, Confidence], member(Confidence-Class, Ranked), Runners),
              Session:opinions(P, Opinions),
              findall(Rule, deciding_rule(Opinions, Rule), Found),
              sort(Found, Rules)
            ),
            Rows),
    working_on(paused).

deciding_rule(Opinions, Rule) :-
    member(opinion(_, Levels, _), Opinions),
    member(Level, Levels),
    member(verdict(Tree, Rule, _, _), Level),
    listed(Tree).

% Of an ensemble's trees, the first stands for all.
listed(Tree) :-
    \+ ( nonvar(Tree), Tree = tree(Number), Number \== 1 ).

%!  proof_rows(+Session, +Question, +Detail, +Examples, -Rows) is det.
%
%   Each example's explanation in the shape of JSON. Each decision also has `aside`, true if the
%   answer does not rest on it, and `failures`, their number. With Detail `short`, only the first
%   few failures, carriers and misses are kept, and no decision of an ensemble's later trees or on
%   a candidate that is far behind.

proof_rows(Session, Question, Detail, Examples, Rows) :-
    findall(Json, ( each_item(Examples, _, P), once(proof(Session, P, Question, Detail, Json)) ), Rows),
    working_on(paused).

proof(Session, P, Question, Detail, json([decisions-Described|Pairs])) :-
    runners_up(Session, P, Ranked),
    explanation(Session, P, Question, wanted(Detail, Session, Ranked), Whole),
    Whole = explanation(P, Answer, Calls, Learners, Decisions0, Votes0, Misses0),
    include(shown(Detail), Decisions0, Decisions1),
    maplist(shortened(Detail), Decisions1, Decisions),
    maplist(shortened(Detail), Votes0, Votes),
    first_few(Detail, Misses0, Misses),
    Short = explanation(P, Answer, Calls, Learners, Decisions, Votes, Misses),
    explanation_json(Session, Short, json(Pairs0)),
    append(Before, [decisions-Plain|After], Pairs0),
    append(Before, After, Pairs),
    maplist(described(Session, Whole), Decisions1, Plain, Described).

wanted(Detail, Session, Ranked, Explanation, Tree) :-
    \+ ( Detail == short,
         candidate_tree(Tree, Class),
         \+ memberchk(_-Class, Ranked),
         moot(Session, Explanation, decision(Tree, _, _, _, _, _))
       ).

shown(full, _).
shown(short, Decision) :-
    arg(1, Decision, Tree),
    listed(Tree).

shortened(Detail, decision(Tree, Rule, Outcome, Support, Steps, All),
          decision(Tree, Rule, Outcome, Support, Steps, Failures)) :-
    !,
    partition(nearly_held, All, Near, Others),
    append(Near, Others, Ordered),
    first_few(Detail, Ordered, Failures).
shortened(Detail, vote(Class, For, Trees, All), vote(Class, For, Trees, Carriers)) :-
    first_few(Detail, All, Carriers).

first_few(full, Items, Items).
first_few(short, Items, Few) :-
    findall(Item, limit(5, member(Item, Items)), Few).

described(Session, Whole, Decision, json(Pairs), json([aside-json(Aside), failures-Count|Pairs])) :-
    Decision = decision(_, _, Outcome, _, _, Failures),
    length(Failures, Count),
    (   ( Outcome = not(_) ; moot(Session, Whole, Decision) )
    ->  Aside = true
    ;   Aside = false
    ).

%!  evidence_rows(+Session, +Examples, -Rows) is det.
%
%   For each example, [Predicate, Value, Name, Share] for each of its descriptors.

evidence_rows(Session, Examples, Rows) :-
    findall(Row,
            ( each_item(Examples, _, P),
              findall(Item, evidence(Session, P, Item), Row)
            ),
            Rows),
    working_on(paused).

% clause/2 reads stated facts, and so runs nothing that the guard has not seen.
evidence(Session, P, [Predicate, Value, Name, Share]) :-
    (   member(Predicate, [mm, pI, tm, interpro, signature]),
        Fact =.. [Predicate, P, Value],
        Share = ''
    ;   member(Predicate, [blastmatchGo, blastmatchSw]),
        Fact =.. [Predicate, P, Value, Share]
    ),
    clause(Session:Fact, true),
    (   name_of(Session, Value, Name)
    ->  true
    ;   Name = ''
    ).

%!  rule_rows(+Session, -Rows) is det.
%
%   [Id, Tree, Title, Right, Seen, Confidence, Conditions, Source, Line] for each rule. A number
%   that the rule does not state is `none`.

rule_rows(Session, Rows) :-
    findall(Row, ( source_clause(Session, rule/5, at(_, Line, _), Clause, Names),
                   working_on(Line),    % the time limit is for one rule, however many there are
                   rule_row(Session, Clause, Names, Line, Row) ),
            Rows),
    working_on(paused).

rule_row(Session, Clause, Names, Line, [Id, TreeText, Title, Right, Seen, Confidence, Words, Source, Line]) :-
    (   Clause = (Head :- Body)
    ->  true
    ;   Head = Clause,
        Body = true
    ),
    Head = rule(Tree, Id, P, Outcome, Support),
    listed(Tree),
    with_output_to(atom(Source), portray_clause(current_output, Clause, [variable_names(Names)])),
    goal_text(Tree, TreeText),
    once(conclusion(Session, Outcome, Support, Title, Stated)),
    (   ground(Stated)
    ->  support_parts(Stated, Record, Confidence)
    ;   Record = none,
        Confidence = none
    ),
    (   Record = Right/Seen
    ->  true
    ;   Right = none,
        Seen = none
    ),
    words(Session, Names, test(P, Outcome, Body), Words).

conclusion(_, Outcome, Support, 'Class X, for any candidate X', Support) :-
    var(Outcome).
conclusion(Session, not(Class), Support, Title, Support) :-
    titled(Session, Class, Name),
    atom_concat('Not ', Name, Title).
conclusion(Session, only(Class), Support, Title, Support) :-
    titled(Session, Class, Name),
    atom_concat('No subclass of ', Name, Title).
conclusion(_, [], _, 'No class', _).
conclusion(Session, [First|Rest], Seen, Title, Right/Seen) :-
    sort(2, @>=, [First|Rest], Counts),
    include(half_of(Seen), Counts, Usual),
    (   Usual == []
    ->  Counts = [Commonest|_],
        Named = [Commonest]
    ;   exclude(parent_among(Session, Usual), Usual, Named)
    ),
    Named = [_-Right|_],
    findall(Name, limit(3, ( member(Class-_, Named), titled(Session, Class, Name) )), Titles),
    atomic_list_concat(Titles, '; ', Title).
conclusion(Session, Class, Support, Title, Support) :-
    titled(Session, Class, Title).

half_of(Seen, _-Count) :-
    2 * Count >= Seen.

parent_among(Session, Counts, Class-_) :-
    member(Child-_, Counts),
    Session:class_parent(Child, Class).

%!  test_words(+Session, +Tests, -Words) is det.
%
%   For each test(P, Class, Body), a sentence for each condition. A variable that is only compared
%   with numbers is worded as its bounds: "its mass is more than 30000 Da". One that is not used
%   again is a blank, "...".

test_words(Session, Tests, Words) :-
    findall(Each, ( each_item(Tests, _, Test), words(Session, [], Test, Each) ), Words),
    working_on(paused).

words(Session, Names, Test, Words) :-
    findall(Found, once(binding_words(Session, Names, Test, Found)), [Words]).

binding_words(Session, Names, test(P, Class, Body), Words) :-
    flat_goals(Body, All),
    partition(is_bound, All, Bounds, Stated),
    ignore(P = it),
    ignore(Class = 'class X'),
    maplist(denial_or_goal(Session), Stated, Goals),
    partition(bounds_one_of(Goals), Bounds, Own, Free),
    term_variables(Own, Bounded),
    maplist(bounds_of(Own), Bounded, Ranges),
    Bounded = Ranges,
    maplist(name_variable, Names),
    term_singletons(Goals-Free, Singletons),
    maplist(=('...'), Singletons),
    term_variables(Goals-Free, Shared),
    letters(Shared, 0'A),
    maplist(condition_text(Session), Goals, Texts),
    maplist(goal_text, Free, Others),
    append(Texts, Others, Words).

% A negation is worded before its variables are filled, since those then mean "any".
denial_or_goal(Session, Goal, Worded) :-
    (   subsumes_term(\+ _, Goal),
        arg(1, Goal, Denied),
        catch(failure_text(Session, failed([], Denied), Text), error(_, _), fail),
        goal_text(Denied, Source),
        \+ sub_atom(Text, 0, _, _, Source)
    ->  Worded = '$worded'(Text)
    ;   Worded = Goal
    ).

flat_goals(Body, Goals) :-
    conjuncts(Body, Conjuncts),
    maplist(opened, Conjuncts, Lists),
    append(Lists, Goals).

opened(Goal, Goals) :-
    (   subsumes_term(once(_), Goal)
    ->  arg(1, Goal, Inner),
        flat_goals(Inner, Goals)
    ;   ( Goal == true ; Goal == ! )
    ->  Goals = []
    ;   Goals = [Goal]
    ).

is_bound(Goal) :-
    compound(Goal),
    compound_name_arguments(Goal, Operator, [Variable, Limit]),
    memberchk(Operator, [<, =<, >, >=]),
    var(Variable),
    number(Limit).

bounds_one_of(Goals, Bound) :-
    arg(1, Bound, Variable),
    term_variables(Goals, Variables),
    member(Other, Variables),
    Other == Variable,
    !.

bounds_of(Bounds, Variable, bounds(Limits)) :-
    findall(Operator-Limit,
            ( member(Bound, Bounds), Bound =.. [Operator, Other, Limit], Other == Variable ),
            Limits).

% In brackets, or A would be taken for the class of that name.
name_variable(Name = Variable) :-
    (   var(Variable),
        \+ sub_atom(Name, 0, _, _, '_')
    ->  format(atom(Variable), '<~w>', [Name])
    ;   true
    ).

letters([], _).
letters([Variable|Variables], Code) :-
    format(atom(Variable), '<~c>', [Code]),
    Next is Code + 1,
    letters(Variables, Next).

% A rules file's own wording may expect numbers where these goals hold words.
condition_text(_, '$worded'(Text), Text) :-
    !.
condition_text(Session, Goal, Text) :-
    catch(plain_words(Session, Goal, Text), error(_, _), fail),
    !.
condition_text(Session, Goal, Text) :-
    (   Goal = (\+ Inner)
    ->  words(Session, [], test(_, _, Inner), Parts),
        atomic_list_concat(Parts, ' and ', Denied),
        atom_concat('it is not so that ', Denied, Text)
    ;   Goal =.. [Operator, Left, Right],
        current_op(700, xfx, Operator)
    ->  maplist(argument_text(Session), [Left, Right], [First, Second]),
        atomic_list_concat([First, Operator, Second], ' ', Text)
    ;   Goal =.. [Name|Arguments],
        maplist(argument_text(Session), Arguments, Texts),
        atomic_list_concat(Texts, ', ', Listed),
        format(atom(Text), '~w(~w)', [Name, Listed])
    ).

argument_text(Session, Argument, Text) :-
    (   Argument = bounds(_)
    ->  part_text(Session, Argument, Text)
    ;   part_text(Session, term(Argument), Text)
    ).
