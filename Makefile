PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
TREE := .build/ansible_collections/podspec/core
# Tests often wait for a control plane, so two cores keep three workers busy.
WORKERS ?= 3
READY := .venv/installed $(TREE)
PIP_INSTALL := $(BIN)/pip install --quiet --quiet --disable-pip-version-check --no-compile --requirement

export PATH := $(BIN):$(PATH)
export ANSIBLE_COLLECTIONS_PATH := $(CURDIR)/.build
export ANSIBLE_HOME := $(CURDIR)/.build/ansible-home
export HYPOTHESIS_STORAGE_DIRECTORY := $(CURDIR)/.build/hypothesis
# Packages are installed without bytecode, and every Ansible task would compile them again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: test lint background-lint pytest slow demo differential histories wait-proof drain-proof deployer-proof matrix bench sanity schema docs binaries clean

test: binaries
	@$(MAKE) --no-print-directory --jobs=2 --keep-going pytest background-lint

# The linters use the time in which the tests wait. Their output is shown only if one of them fails.
background-lint:
	@$(MAKE) lint >.build/lint.log 2>&1 || { cat .build/lint.log; exit 1; }

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/python -m tools.imports
	PYTHONPATH=$(CURDIR)/tests/support/ansible_runs/startup $(BIN)/ansible-lint
	$(BIN)/python -m tools.collection lint-docs
	$(BIN)/python -m tools.collection lint-changelog
	$(BIN)/python -m tools.collection sanity

# Narrow it with ARGS="tests/module_utils/merge -k env".
pytest: binaries
	$(BIN)/pytest -n $(WORKERS) --dist worksteal $(ARGS)

slow: binaries
	$(BIN)/pytest -n 2 -m slow $(ARGS)

# The demo installs only what it uses.
demo: .venv/demo-installed $(TREE)
	@$(BIN)/python -m tools.binaries kubernetes
	@$(BIN)/python -m tools.demo

histories: binaries
	$(BIN)/python -m tests.support.histories $(ARGS)

wait-proof: binaries
	PYTHONPATH=.build $(BIN)/python -m tools.wait_proof $(ARGS)

drain-proof: binaries
	PYTHONPATH=.build $(BIN)/python -m tools.drain_proof $(ARGS)

deployer-proof: binaries
	PYTHONPATH=.build $(BIN)/python -m tools.deployer_proof $(ARGS)

differential: binaries
	$(BIN)/pytest -n 2 -m differential $(ARGS)

matrix: binaries
	$(BIN)/python -m tools.matrix $(ARGS)

bench: binaries
	$(BIN)/python -m tools.bench $(ARGS)

sanity: $(READY)
	$(BIN)/python -m tools.collection sanity $(ARGS)

schema: binaries
	PYTHONPATH=.build $(BIN)/python -m tools.generate_schema

docs: $(READY)
	PYTHONPATH=.build $(BIN)/python -m tools.generate_docs

binaries: $(READY)
	$(BIN)/python -m tools.binaries

clean:
	rm -rf .build .venv

.venv/pyvenv.cfg:
	@echo "Creating a Python environment in .venv"
	@$(PYTHON) -m venv .venv

.venv/demo-installed: requirements/demo.txt requirements/constraints.txt | .venv/pyvenv.cfg
	@echo "Installing Ansible and the Kubernetes client"
	@$(PIP_INSTALL) requirements/demo.txt
	@touch $@

.venv/installed: requirements/dev.txt requirements/test.txt .venv/demo-installed
	@echo "Installing the test tools and the linters"
	@$(PIP_INSTALL) requirements/dev.txt
	@touch $@

# Ansible finds a collection only under ansible_collections/<namespace>/<name>.
$(TREE):
	@mkdir -p $@
	@for part in galaxy.yml meta playbooks plugins roles; do ln -s ../../../../$$part $@/$$part; done
