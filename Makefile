ifeq ($(OS),Windows_NT)
$(error texturefind does not run on Windows. Use WSL or Docker)
endif

PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: serve test test-slow lint

serve: .venv/.serve
	$(BIN)/texturefind serve

test: .venv/.develop
	$(BIN)/pytest -m "not slow" --numprocesses auto --maxprocesses 4 --dist loadfile

test-slow: .venv/.fit
	$(BIN)/pytest -m slow --numprocesses auto --maxprocesses 2

lint: .venv/.develop
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.serve: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/.develop: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[dev,postgres]"
	touch $@ .venv/.serve

.venv/.fit: .venv/.develop
	$(INSTALL) ".[dev,postgres,fit]"
	touch $@
