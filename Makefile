PYTHON ?= python3
BIN := .venv/bin
LEVELS := death<considerable deterioration<moderate deterioration<no change<moderate improvement<considerable improvement

.PHONY: demo test lint bench notebooks

demo: .venv/installed
	@mkdir -p out
	@echo "== Streptomycin for tuberculosis, 1948 (sources: examples/README.md) =="
	$(BIN)/podom compare examples/streptomycin.csv --columns streptomycin,control \
	    --outcome 'radiology:$(LEVELS)' \
	    --claim 'streptomycin>=control' --certificate out/streptomycin.json --plot out/streptomycin.png
	$(BIN)/podom check out/streptomycin.json
	@echo
	@echo "== Liver scans: the win ratio is 1.78, yet neither group dominates =="
	$(BIN)/podom compare examples/liver.csv --by group --count patients \
	    --outcome reader_1:min --outcome reader_2:min --certificate out/liver.json --plot out/liver.png
	$(BIN)/podom check out/liver.json
	@echo
	@echo "The pictures and certificates are in out/."

test: .venv/installed-dev
	$(BIN)/python -m pytest

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ONLY)

notebooks: .venv/installed-dev
	$(BIN)/python -m pytest --overwrite notebooks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@ .venv/installed
