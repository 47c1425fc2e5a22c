PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint requirements.lock

# The tests start hundreds of commands, and each would compile its modules again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lowest lint benchmarks references lock

demo: .venv/installed
	@$(BIN)/housebook demo

test: .venv/installed-dev
	@scripts/get_test_tools.sh
	$(BIN)/pytest -q -n auto --dist worksteal

# The lower bounds in pyproject.toml, in a second environment. TESTS narrows it.
# The generated references are spelled as the locked versions spell them, so they are left out.
LOWEST := .venv/lowest/bin
lowest: .venv/installed
	$(BIN)/pip install --quiet uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip compile --quiet --resolution lowest-direct --python $(LOWEST)/python \
		--output-file .venv/lowest/pins.txt pyproject.toml > /dev/null
	$(BIN)/uv pip install --quiet --python $(LOWEST)/python --constraint .venv/lowest/pins.txt --editable '.[dev]'
	$(LOWEST)/pytest -q -n auto --deselect tests/docs/test_docs.py::test_the_references_are_fresh $(TESTS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@$(BIN)/python scripts/link_typing.py
	$(BIN)/mypy
	cd .venv/typing && ../bin/lint-imports --no-cache --no-logo ../../pyproject.toml

benchmarks: .venv/installed-benchmarks
	$(BIN)/python benchmarks/run.py $(ONLY)

references: .venv/installed
	$(BIN)/python scripts/references.py

lock: .venv/installed
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		--no-emit-package pip --output-file requirements.lock pyproject.toml

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Housebook needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.lock | $(BIN)/pip
	$(INSTALL) --editable .
	@touch $@

.venv/installed-%: pyproject.toml requirements.lock | $(BIN)/pip
	$(INSTALL) --editable '.[$*]'
	@$(BIN)/python scripts/link_typing.py
	@touch $@ .venv/installed
