PYTHON ?= python3
# Installed first, so that you can choose another build: make demo TORCH="torch --index-url URL".
TORCH ?= torch==2.13.0
BIN := .venv/bin

.PHONY: install demo test lint gallery

install: .venv/.installed

demo: install
	$(BIN)/curate demo

test: install
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

gallery: install
	$(BIN)/python docs/make_gallery.py

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet $(TORCH)
	$(BIN)/pip install --quiet --editable ".[dev,ray,serve]"
	touch $@
