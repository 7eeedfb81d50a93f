PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
PACKAGES := kb engine bias evaluation learners report cli

.PHONY: setup demo test lint model bench

setup: $(INSTALLED)
	@sh scripts/install-swipl.sh
	@sh scripts/install-diamond.sh

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable '.[dev]'
	@touch $@

demo: setup
	$(BIN)/protlog demo

# Idle BLAS threads would spin in each of the many commands that the tests start.
test: setup
	swipl --on-error=status --on-warning=status -g run_tests -t halt tests/prolog/all.pl
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

# The link lets mypy see the root folders under the name they are installed as.
lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@mkdir -p build/typing && ln -sfn ../.. build/typing/protlog
	MYPYPATH=build/typing $(BIN)/mypy --strict $(PACKAGES:%=-p protlog.%)

model: setup
	$(BIN)/python scripts/default_model.py

bench: setup
	$(BIN)/python -m benchmarks
