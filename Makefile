PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
TREE := .build/ansible_collections/podspec/core
READY := .venv/installed $(TREE)

export PATH := $(BIN):$(PATH)
export ANSIBLE_COLLECTIONS_PATH := $(CURDIR)/.build
export ANSIBLE_HOME := $(CURDIR)/.build/ansible-home
export HYPOTHESIS_STORAGE_DIRECTORY := $(CURDIR)/.build/hypothesis
# Packages are installed without bytecode, and every Ansible task would compile them again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: test lint pytest slow demo differential histories matrix bench sanity schema binaries clean

test: lint pytest

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/python -m tools.imports
	$(BIN)/ansible-lint
	$(BIN)/python -m tools.collection lint-docs
	$(BIN)/python -m tools.collection lint-changelog
	$(BIN)/python -m tools.collection sanity

# Narrow it with ARGS="tests/module_utils/merge -k env".
pytest: binaries
	$(BIN)/pytest -n 2 $(ARGS)

slow: binaries
	$(BIN)/pytest -n 2 -m slow $(ARGS)

demo: binaries
	$(BIN)/python -m tools.demo

histories: binaries
	$(BIN)/python -m tests.support.histories $(ARGS)

differential: binaries
	$(BIN)/pytest -n 2 -m differential tests/module_utils/predict $(ARGS)

matrix: binaries
	$(BIN)/python -m tools.matrix $(ARGS)

bench: binaries
	$(BIN)/python -m tools.bench $(ARGS)

sanity: $(READY)
	$(BIN)/python -m tools.collection sanity $(ARGS)

schema: binaries
	PYTHONPATH=.build $(BIN)/python -m tools.generate_schema

binaries: $(READY)
	$(BIN)/python -m tools.binaries

clean:
	rm -rf .build .venv

.venv/installed: requirements/dev.txt requirements/test.txt requirements/constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --no-compile --requirement requirements/dev.txt
	touch $@

# Ansible finds a collection only under ansible_collections/<namespace>/<name>.
$(TREE):
	mkdir -p $@
	for part in galaxy.yml meta playbooks plugins roles; do ln -s ../../../../$$part $@/$$part; done
