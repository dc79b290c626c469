# Each target does its own set-up, in .venv/ and .tools/.

PYTHON_VERSION := $(shell cat .python-version)
PYTHON ?= python$(PYTHON_VERSION)
LOCK := requirements/lock.txt
BIN := .venv/bin
# The machine's own programs come before those in .tools. Debian keeps haproxy in /usr/sbin.
export PATH := $(CURDIR)/$(BIN):$(PATH):$(CURDIR)/.tools/bin:/usr/sbin

# Adds what is asked for at its locked version, and removes nothing.
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --constraints $(LOCK)
PROJECT := --editable ".$(if $(EXTRAS),[$(EXTRAS)])"
DEVELOPMENT := --editable ".[neural,loadtest]" --group dev
NEED := sh scripts/need.sh
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist loadfile

protoc = $(BIN)/python -m grpc_tools.protoc -Iprotos --python_out=$(1) --grpc_python_out=$(1) \
	--mypy_out=quiet:$(1) --mypy_grpc_out=quiet:$(1) protos/foreword/v1/predictor.proto

USERS ?= 100
DURATION ?= 20s
LOCUST := $(BIN)/locust -f simulator/foreword_simulator/locustfile.py --headless --only-summary \
	--users $(USERS) --spawn-rate 100 --run-time $(DURATION) --host

.PHONY: help run install test test-full lint loadtest bench protos lock development node venv
.NOTPARALLEL:

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-10s %s\n", $$1, $$2 }' Makefile

run: install ## Serve the starter model from a private Redis [SERVE="more flags"]
	@$(NEED) redis-server || echo "Serving the embedded store instead."
	@exec $(BIN)/python scripts/stack.py $(SERVE)

install: venv ## Create .venv/bin/foreword [EXTRAS=neural]
	@$(INSTALL) $(PROJECT)

test: lint ## Lint, check types and run the quick tests
	@$(NEED) redis-server chromium
	npm test --silent
	$(PYTEST) -m "not full"

test-full: development node ## Run the tests that need Valkey, the proxy, the neural model and more
	@$(INSTALL) --group deploy
	@$(NEED) redis-server valkey-server chromium firefox haproxy docker-compose kubectl grpcurl
	$(PYTEST) -m full

lint: development node ## Check style, the API, generated code, types and imports
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/buf lint
	@fresh=$$(mktemp -d) && trap 'rm -r "$$fresh"' EXIT && $(call protoc,"$$fresh") && \
		diff -r -x '__*' "$$fresh/foreword/v1" foreword/v1 || \
		{ echo "The generated code is out of date: run make protos." >&2; exit 1; }
	$(BIN)/mypy
	$(BIN)/mypy scripts
	$(BIN)/lint-imports
	npm run --silent lint

loadtest: venv ## Run locust [TARGET=host:port USERS=100 DURATION=20s]
	@$(INSTALL) --editable ".[loadtest]"
ifdef TARGET
	$(LOCUST) $(TARGET)
else
	@$(NEED) redis-server || echo "Serving the embedded store instead."
	@exec $(BIN)/python scripts/stack.py --client "$(LOCUST)" $(SERVE)
endif

bench: development ## Run the benchmarks: DATA=folder [ONLY="names"]
	@test -n "$(DATA)" || { echo "Name the data: make bench DATA=folder" >&2; exit 2; }
	@$(INSTALL) --group bench
	@$(NEED) redis-server redis-cli
	$(BIN)/python -m benchmarks $(DATA) $(ONLY)

protos: development ## Regenerate foreword/v1 from protos/
	$(call protoc,.)

lock: venv ## Lock what pyproject.toml asks for [UPGRADE=1]
	$(BIN)/uv pip compile --quiet pyproject.toml --universal --python-version $(PYTHON_VERSION) --all-extras \
		--group dev --group bench --group deploy --no-header --no-annotate \
		$(if $(UPGRADE),--upgrade) --output-file $(LOCK)

development: venv
	@$(INSTALL) $(DEVELOPMENT)

node:
	@$(NEED) npm
	@test node_modules/.package-lock.json -nt package-lock.json || npm ci --silent --no-audit --no-fund

# A .venv that another Python made is replaced. pocketsphinx is compiled as it is installed.
venv:
	@$(NEED) cc
	@$(BIN)/python -m uv --version >/dev/null 2>&1 && test -e $(BIN)/python$(PYTHON_VERSION) || { \
		rm -rf .venv && $(NEED) $(PYTHON) && echo "Installing Foreword into .venv" && \
		$(PYTHON) -m venv .venv && \
		$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint $(LOCK) uv; }
