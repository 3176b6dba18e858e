PYTHON ?= python3
BIN := .venv/bin

# The embedded model's runtime is large and not built for every machine, so it is installed only when needed.
HAS_PROVIDER := (env; cat .env 2>/dev/null) | grep -v '^ *\#' | grep -Eiq 'OPENAI_(API_KEY|BASE_URL) *= *["'"'"']?[a-z0-9]'

.PHONY: run test check pytest format

run: .venv/for-run
	@$(HAS_PROVIDER) || $(MAKE) -s .venv/for-local
	@$(BIN)/countersign $(ARGS)

test: check pytest

check: .venv/for-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/deptry .
	$(BIN)/mypy

pytest: .venv/for-dev
	$(BIN)/pytest -n 4 --dist worksteal $(ARGS)

format: .venv/for-dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

# The pip that comes with Python 3.11 takes half as long again to install.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv --upgrade-deps .venv

# An older release that has a wheel beats a newer one that needs a compiler.
EXTRAS_run := data,documents,mcp,policy,postgres,rest,stripe
EXTRAS_local := local
EXTRAS_dev := dev

.venv/for-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --prefer-binary --editable '.[$(EXTRAS_$*)]' </dev/null
	@touch $@
