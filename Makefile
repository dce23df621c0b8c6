PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
# pip would compile every module, on one core. The checks compile only those that they import.
INSTALL := $(BIN)/pip install --quiet --no-compile
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint pytest setup bench

run: $(VENV)/.app
	$(BIN)/textattr app

test: setup
	$(MAKE) --no-print-directory --jobs 2 lint pytest

# One thread a process, as the tests run in parallel and start servers of their own.
# Files go in their own order, so that the slow browser tests start first and not last.
pytest: setup
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 \
		$(BIN)/pytest -q -n 2 --dist loadfile --no-loadscope-reorder

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# `make bench ONLY="quality speed"` runs some of them.
bench: setup $(VENV)/.app
	$(BIN)/pip install --quiet --no-deps causal-attribution==1.1
	$(BIN)/python -m benchmarks $(ONLY)

setup: $(VENV)/.dev

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# Compiled now, so that no page waits for it. As with pip, a file for a newer Python is no error.
$(VENV)/.app: requirements.txt pyproject.toml | $(BIN)/python
	$(INSTALL) -r requirements.txt -e .
	$(BIN)/python -m compileall -qq -j 0 $(VENV)/lib || true
	touch $@

$(VENV)/.dev: requirements-dev.txt requirements.txt pyproject.toml | $(BIN)/python
	$(INSTALL) -r requirements-dev.txt -e .
	touch $@
