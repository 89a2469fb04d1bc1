# Each target first installs what it needs into .venv, at the versions in requirements.txt.
ifeq ($(OS),Windows_NT)
PYTHON ?= py
SCRIPTS := Scripts
else
PYTHON ?= python3
SCRIPTS := bin
endif
BIN := .venv/$(SCRIPTS)
# Two processes, in which torch and BLAS would only get in each other's way with more threads.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal
PACKAGES := runtime envs agents training ui benchmarks cli

.PHONY: play train test test-slow test-trainers lint site platforms requirements install

play: .venv/installed-play
	$(BIN)/zoogym compile
	$(BIN)/zoogym play --browser $(ARGS)

train: .venv/installed-train
	$(BIN)/zoogym compile okavango
	$(BIN)/zoogym train okavango --method lookahead --minutes 2 $(ARGS)

test: install
	$(PYTEST) $(ARGS)

test-slow: install .venv/installed-lab
	$(PYTEST) -m slow $(ARGS)

test-trainers: .venv-trainers/installed
	$(subst .venv,.venv-trainers,$(PYTEST)) -m 'not slow' --ignore tests/test_notebooks.py $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/typing/zoogym
	for package in $(PACKAGES); do ln -sfn ../../../$$package build/typing/zoogym/$$package; done
	ln -sfn ../../../package/__init__.py build/typing/zoogym/__init__.py
	$(BIN)/mypy
	$(BIN)/python -m docs.check_docstrings

site: install
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --conf-dir docs . build/site
	@echo "open build/site/index.html"

platforms: install
	$(BIN)/python scripts/check_platforms.py $(ARGS)

# One set of pins for every platform, and for every Python from the oldest that pyproject.toml accepts.
# It keeps the present pins where it can; ARGS=--upgrade takes the newest.
requirements:
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11.0 --fork-strategy fewest \
		--no-annotate --system-certs --quiet --custom-compile-command "make requirements" -o requirements.txt $(ARGS)

install: .venv/installed

# scripts/check_platforms.py lists the same extras.
PINNED := --constraint requirements.txt
.venv/installed-play: WANTED := $(PINNED) --editable ".[ui]"
.venv/installed-train: WANTED := $(PINNED) --editable ".[train]"
.venv/installed: WANTED := $(PINNED) --editable ".[dev,docs,onnx,openspiel,ray,train,ui]"
.venv/installed-lab: WANTED := $(PINNED) jupyterlab
.venv-trainers/installed: WANTED := --requirement requirements-oldest.txt --editable .

STAMPS := .venv/installed-play .venv/installed-train .venv/installed .venv/installed-lab
$(STAMPS): requirements.txt
.venv-trainers/installed: requirements-oldest.txt
# A venv is made only once: making it again with another Python would mix the two.
$(STAMPS) .venv-trainers/installed: pyproject.toml
	@echo "setting up $(@D), which can take a few minutes the first time"
	test -x $(@D)/$(SCRIPTS)/pip || $(PYTHON) -m venv $(@D)
	$(@D)/$(SCRIPTS)/python -m pip install --quiet --prefer-binary $(WANTED)
	touch $@
