PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: demo test lint verify benchmark

demo: $(READY)
	rm -rf .venv/demo
	$(BIN)/clusterlab demo .venv/demo

test: $(READY)
	$(BIN)/python -m tests.browser
	$(BIN)/pytest -n logical --dist worksteal

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Every sample on the real data, every known mistake at every question, and 40 seeds of each clustering.
verify: $(READY)
	$(BIN)/pytest -n logical -m slow

benchmark: $(READY)
	$(BIN)/python -m tests.benchmarks.grading $(DATA)

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
