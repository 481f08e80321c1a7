PYTHON ?= python3
# A folder of real corpora, for the benchmarks and for the tests that skip without it.
DATA ?= $(TEXTNATURE_DATA)

BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test lint pytest test-encoders test-floors bench pins

demo: .venv/product
	$(BIN)/textnature analyze --demo -o out

# mypy uses one core, so it runs beside the tests.
test: .venv/tools
	$(MAKE) --no-print-directory --jobs 2 lint pytest

lint: .venv/tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# Many tests start a process, which would compile the source again if it cannot write bytecode.
pytest: .venv/tools
	$(BIN)/python -m compileall -q src
	TEXTNATURE_DATA="$(DATA)" $(BIN)/pytest -q --numprocesses 2 --dist worksteal

# Test named encoders, which need PyTorch and an earlier tokenizers than constraints.txt pins.
# TORCH is PyTorch's requirement; on Linux, PyPI's build includes several GB of CUDA libraries.
TORCH ?= torch
test-encoders:
	$(PYTHON) -m venv build/encoders
	build/encoders/bin/python -m pip install --quiet $(TORCH) --editable '.[dev,encoders]'
	build/encoders/bin/pytest -q tests/measures/test_embedding.py tests/measures/test_named_encoder.py

# Run the tests with every dependency at the lowest version that pyproject.toml allows.
test-floors:
	$(PYTHON) -m venv --clear build/floors
	sed -n '/^dependencies/,/^dev/p' pyproject.toml | grep -oE '[A-Za-z0-9-]+>=[0-9.]+' \
		| sed 's/>=/==/' > build/floors/constraints.txt
	# Later versions make matplotlib 3.9 warn, and some tests treat warnings as errors.
	echo 'pyparsing<3.3' >> build/floors/constraints.txt
	build/floors/bin/python -m pip install --quiet --constraint build/floors/constraints.txt --editable '.[dev]'
	NUMBA_CACHE_DIR="$(CURDIR)/build/floors/numba" build/floors/bin/pytest -q --numprocesses 2 --dist worksteal

bench: .venv/tools build/damicore/bin/damicore
	$(BIN)/python -m benchmarks.performance "$(DATA)" build/damicore/bin/damicore
	$(BIN)/python -m benchmarks.scaling "$(DATA)"

# Move every pin to the newest version that pyproject.toml allows. Use the oldest supported Python.
pins:
	$(PYTHON) -m venv --clear build/pins
	build/pins/bin/python -m pip install --quiet --editable '.[dev]'
	build/pins/bin/python -m pip freeze --exclude-editable > constraints.txt

.venv/product: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	touch $@

.venv/tools: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(INSTALL) --editable '.[dev]'
	touch .venv/product $@

# A peer for the benchmarks, kept apart because it brings a GPL library.
build/damicore/bin/damicore:
	$(PYTHON) -m venv build/damicore
	build/damicore/bin/python -m pip install --quiet damicore==0.3.0
