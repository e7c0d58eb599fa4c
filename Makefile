PYTHON ?= python3
CONDA ?= micromamba
BIN := .venv/bin
READY := .venv/ready
AXE := .venv/axe/node_modules/axe-core/axe.min.js
NGSHARE := .venv/ngshare/ready

.PHONY: demo test lint verify conda lowest benchmark benchmark-serve benchmark-record

demo: $(READY)
	rm -rf .venv/demo
	$(BIN)/clusterlab demo .venv/demo

test: $(READY) $(NGSHARE)
	$(BIN)/python -m tests.browser
	$(BIN)/pytest -n logical --dist worksteal

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Every sample on the real data, every known mistake at every question, 40 seeds of each clustering,
# a week in the real JupyterLab, and one from a staff link.
verify: $(READY) $(NGSHARE) $(AXE)
	$(BIN)/pytest -n logical --dist worksteal -m slow

# The demo on conda-forge's Python, which is built without some system calls.
conda: $(READY)
	rm -rf .venv/conda .venv/conda-demo
	$(CONDA) create --yes --quiet --prefix "$(CURDIR)/.venv/conda" --override-channels --channel conda-forge python=3.12
	$(BIN)/uv pip install --quiet --python .venv/conda/bin/python .
	.venv/conda/bin/clusterlab demo .venv/conda-demo > .venv/conda-demo.txt
	grep ", confined with" .venv/conda-demo.txt

# The demo, every sample and the repairs at the lowest declared versions. That is pandas 2.2, as in Colab.
lowest: $(READY)
	rm -rf .venv/lowest .venv/lowest-demo
	$(BIN)/uv venv --quiet --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install --quiet --python .venv/lowest --resolution lowest-direct .
	.venv/lowest/bin/clusterlab demo .venv/lowest-demo > .venv/lowest-demo.txt
	grep ", confined with" .venv/lowest-demo.txt
	cd .venv/lowest-demo && ../lowest/bin/clusterlab verify
	$(BIN)/uv pip install --quiet --python .venv/lowest hypothesis playwright
	.venv/lowest/bin/pytest -q tests/run/test_leftovers.py tests/run/test_older_libraries.py

benchmark: $(READY)
	$(BIN)/python -m tests.benchmarks.grading $(DATA)

benchmark-serve: $(READY)
	$(BIN)/python -m tests.benchmarks.serving $(DATA)

benchmark-record: $(READY)
	$(BIN)/python -m tests.benchmarks.record

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

# The real ngshare server, which the tests run on loopback. It needs SQLAlchemy 1.
$(NGSHARE): | $(READY)
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/ngshare
	$(BIN)/uv pip install --quiet --python .venv/ngshare ngshare==0.6.0 "sqlalchemy<2"
	touch $@

# Without npm, the tests of accessibility are skipped, except in CI.
$(AXE): | $(READY)
	-npm install --silent --no-package-lock --prefix .venv/axe axe-core@4.14.1
