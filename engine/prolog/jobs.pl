:- module(protlog_jobs,
          [ start_job/2,                % +Id, :Goal
            poll_job/3,                 % +Id, +Seconds, -Reply
            stop_job/1,                 % +Id
            working_on/1,               % +Item
            each_item/3                 % +Items, -Index, -Item
          ]).
:- use_module(library(lists), [nth0/3]).
:- use_module(problems, [problem_of/2]).

/** <module> Goals run for Python, each in a thread of its own

Python waits in short polls, so it stays free to answer Ctrl-C and to stop a job that makes no
progress. The limit is enforced from outside because a goal can catch any exception thrown at it.
*/

:- meta_predicate start_job(+, 1).
:- dynamic job/3.                       % Id, Thread, Queue

%!  start_job(+Id, :Goal) is det.
%
%   Start call(Goal, Result). A Result of the form with_codes(Term, Integers) is sent as Term
%   and then a line of integers, which is far quicker to read than a list.

start_job(Id, Goal) :-
    set_flag(Id, -1),
    message_queue_create(Queue),
    thread_create(run_job(Id, Goal, Queue), Thread, [c_stack(268435456)]),
    assertz(job(Id, Thread, Queue)).

run_job(Id, Goal, Queue) :-
    nb_setval(protlog_job, Id),
    set_output(user_error),             % what users' goals print must not mix with results
    catch(outcome(Goal, Outcome), Error, problem_of(Error, Outcome)),
    get_flag(Id, Item),
    reply_text(Outcome, Item, Reply),
    thread_send_message(Queue, Reply).

outcome(Goal, done(Result)) :-
    call(Goal, Result),
    !.
outcome(_, failed).

reply_text(done(with_codes(Term, Codes)), Item, Reply) :-
    !,
    reply_text(done(Term), Item, Head),
    atomic_list_concat(Codes, ' ', Line),
    atomics_to_string([Head, '\n', Line], Reply).
reply_text(Outcome, Item, Reply) :-
    format(string(Reply), '~k', [reply(Outcome, Item)]).

%!  poll_job(+Id, +Seconds, -Reply:string) is det.
%
%   Reply is the text of reply(Outcome, Item), where Outcome is `running` if the job did not
%   end within Seconds and Item is what it last worked on.

poll_job(Id, Seconds, Reply) :-
    job(Id, Thread, Queue),
    (   thread_get_message(Queue, Reply, [timeout(Seconds)])
    ->  retractall(job(Id, _, _)),
        thread_join(Thread, _)
    ;   get_flag(Id, Item),
        reply_text(running, Item, Reply)
    ).

%!  stop_job(+Id) is det.
%
%   End a job if it still runs. Aborting is repeated because a recovery goal may loop too.

stop_job(Id) :-
    (   retract(job(Id, Thread, _)),
        between(1, 50, _),
        \+ aborting(Thread)
    ->  thread_join(Thread, _)
    ;   true
    ).

aborting(Thread) :-
    thread_property(Thread, status(running)),
    catch(thread_signal(Thread, abort), error(_, _), true),
    sleep(0.01).

%!  working_on(+Item) is det.
%
%   Restart the current job's clock. Item is an index, or `paused` to stop the clock while no
%   goal of the user runs. Does nothing outside a job.

working_on(Item) :-
    (   nb_current(protlog_job, Id)
    ->  set_flag(Id, Item)
    ;   true
    ).

%!  each_item(+Items, -Index, -Item) is nondet.
%
%   Each item in turn, from index 0, with the job's clock restarted for each.

each_item(Items, Index, Item) :-
    nth0(Index, Items, Item),
    working_on(Index).
