% Loads every plunit test. Run with: swipl -g run_tests -t halt tests/prolog/all.pl

:- use_module(library(plunit)).
:- load_files([dependencies, models, prover, rule_index, wording], []).
