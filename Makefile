# Each target first sets up .venv from the pinned versions. It needs Python 3.11 or newer.
PYTHON ?= python3
BIN := .venv/bin
# Two processes, in which torch and BLAS would only get in each other's way with more threads.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal
PACKAGES := envs agents training ui benchmarks cli

.PHONY: play train test test-slow test-trainers lint install

play: install
	$(BIN)/zoogym play okavango champion --browser $(ARGS)

train: install
	$(BIN)/zoogym train okavango --method lookahead --minutes 2 $(ARGS)

test: install
	$(PYTEST) $(ARGS)

test-slow: install
	$(PYTEST) -m slow $(ARGS)

test-trainers: .venv-trainers/installed
	$(subst $(BIN),.venv-trainers/bin,$(PYTEST)) -m 'not slow' --ignore tests/test_notebooks.py $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/typing/zoogym
	for package in $(PACKAGES); do ln -sfn ../../../$$package build/typing/zoogym/$$package; done
	$(BIN)/mypy

install: .venv/installed

.venv/installed: requirements.txt
.venv-trainers/installed: requirements-oldest.txt
.venv/installed .venv-trainers/installed: pyproject.toml
	@echo "setting up $(@D), which takes a few minutes the first time"
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --requirement $(filter %.txt,$^)
	$(@D)/bin/pip install --quiet --no-deps --editable .
	touch $@
