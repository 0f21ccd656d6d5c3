# Each target first sets up .venv, given Python 3.11 or later and a C++ compiler.
PYTHON ?= python3
CXX ?= c++
VENV := .venv
BIN := $(VENV)/bin
READY := $(VENV)/ready
NEURAL := $(VENV)/ready-neural
COMPILE := uv pip compile pyproject.toml --python-version 3.11 --no-header --no-annotate --quiet

.PHONY: demo test lint test-cluster bench lock

demo: $(READY)
	$(BIN)/hmmvc demo -o results/demo

test: lint $(NEURAL)
	$(BIN)/pytest -q --numprocesses=2

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/snakemake --lint --cores 1
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

test-cluster: $(READY)
	tests/cluster/with_cluster.sh $(BIN)/pytest -q tests/cluster

# DATA holds arctic/ and vcc2016/; see docs/performance.md.
bench: $(NEURAL)
	$(BIN)/python benchmarks/run.py $(DATA) $(ARGS)

# Which GPU libraries PyTorch needs, if any, depends on its build, so they are not pinned.
lock:
	$(COMPILE) --universal --extra cluster --extra test -o envs/requirements.lock
	$(COMPILE) --extra neural --constraint envs/requirements.lock --constraint envs/neural.lock \
		| awk -F== 'NR == FNR {pinned[$$1]; next} !($$1 in pinned || /^(cuda|nvidia|triton)/)' \
		envs/requirements.lock - >envs/neural.new
	mv envs/neural.new envs/neural.lock

$(NEURAL): $(READY) envs/neural.lock
	$(BIN)/python -m pip install --quiet --constraint envs/requirements.lock --requirement envs/neural.lock
	@touch $@

$(READY): pyproject.toml envs/requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || \
		{ echo "hmmvc needs Python 3.11 or later. Install it, or name it: make PYTHON=python3.12"; exit 1; }
	@command -v $(firstword $(CXX)) >/dev/null || \
		{ echo "hmmvc needs a C++ compiler to build pyworld. Install g++ or clang."; exit 1; }
	@$(PYTHON) -c 'import os, sys, sysconfig; sys.exit(not os.path.exists(sysconfig.get_path("include") + "/Python.h"))' || \
		{ echo "hmmvc needs Python's headers to build pyworld. On Debian or Ubuntu, install python3-dev."; exit 1; }
	@$(PYTHON) -m venv $(VENV) || \
		{ echo "hmmvc needs Python's venv module. On Debian or Ubuntu, install python3-venv."; exit 1; }
	$(BIN)/python -m pip install --quiet --requirement envs/requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	@touch $@
