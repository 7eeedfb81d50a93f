:- module(fixture, [session/2]).
:- use_module('../../engine/prolog/loader').
:- use_module('../../engine/prolog/session').

%!  session(+Text, -Session) is det.
%
%   A new session that holds the program in Text.

session(Text, Session) :-
    gensym(test_session_, Session),
    open_session(Session, false, _),
    declare(Session, [wording/2], _),
    tmp_file_stream(utf8, Path, Out),
    write(Out, Text),
    close(Out),
    load_file(Session, program, Path, 'test.pl', _).
