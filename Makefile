# Each target first sets up .venv from the pinned versions. It needs Python 3.11 or newer.
PYTHON ?= python3
BIN := .venv/bin
PACKAGES := envs agents training benchmarks cli

.PHONY: train test test-slow lint install

train: install
	$(BIN)/zoogym train okavango --minutes 3 $(ARGS)

test: install
	$(BIN)/pytest $(ARGS)

test-slow: install
	$(BIN)/pytest -m slow $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/typing/zoogym
	for package in $(PACKAGES); do ln -sfn ../../../$$package build/typing/zoogym/$$package; done
	$(BIN)/mypy

install: .venv/installed

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@
