# Every target does its own set-up. The course runs on Python 3.14 or later. The tests need the one in
# .python-version, since GUDHI and POT have no later wheels; PYTHON= chooses another.
TESTED := python$(shell cat .python-version)
PYTHON ?= $(if $(shell $(TESTED) -V 2>/dev/null),$(TESTED),python3)
BIN := .venv/bin
NPM := tools/node_modules/.package-lock.json
export PATH := $(CURDIR)/$(BIN):$(PATH)
# A process for each core, one thread in each. A notebook's cells stay in one process, in order.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 \
	pytest --numprocesses auto --maxprocesses 4 --dist loadfile

.PHONY: lab test lint test-homework test-browser test-install test-pins test-lowest notebooks slides site bench data

# A student works on a copy that git ignores, so that edits stop neither `make test` nor `git pull`.
# Lessons that were edited in place open in place: a copy would pass for a release, and be replaced.
lab: .venv/course.ok  ## open your own copy of the course in JupyterLab; ARGS= goes to JupyterLab
	@if git diff --name-only HEAD -- notebooks 2>/dev/null | grep -q .; then root=.; \
		echo "Opening notebooks/ itself, which holds edits that can block git pull. To work on a copy,"; \
		echo "move your edited lessons to my-course/notebooks/, and then run: git restore notebooks"; \
	else root=my-course; $(BIN)/geneval-lite course $$root --no-open || exit; fi; \
	exec $(BIN)/jupyter lab --ServerApp.root_dir=$$root \
		--LabApp.default_url=/lab/tree/notebooks/00_start.ipynb $(ARGS)

test: .venv/test.ok  ## unit tests, the examples in the docs, and every lesson under nbval
	$(PYTEST) $(ARGS)

lint: .venv/dev.ok
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-browser: site  ## JupyterLab, the slides, the site and a report in a real browser; needs Node and Chromium
	$(BIN)/pytest tests/test_browser.py tests/test_site.py tests/report/test_page.py -m browser $(ARGS)

test-homework: .venv/test.ok  ## marks right, blank and wrong work on every sheet, under two seeds
	$(PYTEST) --dist load tests/course/homework -m homework $(ARGS)

test-install: .venv/dev.ok  ## the course from a wheel and from a git URL
	$(BIN)/pytest tests/test_install.py -m install $(ARGS)

test-pins: .venv/dev.ok  ## the pins resolve for each Python and platform that the README names
	$(BIN)/python tools/pins.py resolve

LOWEST := build/lowest
LIBRARY_TESTS := tests --ignore tests/course --ignore tests/test_browser.py --ignore tests/test_slides.py
test-lowest: .venv/dev.ok  ## the library's tests at the lower bounds in pyproject.toml
	$(BIN)/python tools/pins.py lowest $(LOWEST).txt
	$(BIN)/uv venv --quiet --clear --seed --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip install --quiet --python $(LOWEST) --requirement $(LOWEST).txt --editable .
	PATH="$(CURDIR)/$(LOWEST)/bin:$$PATH" $(PYTEST) $(or $(ARGS),$(LIBRARY_TESTS))

notebooks: .venv/course.ok  ## run the lessons again and store clean outputs; ARGS= names some
	$(BIN)/python tools/execute.py $(ARGS)

slides: .venv/course.ok $(NPM)  ## HTML and PDF decks; needs Node and Chromium
	$(BIN)/python tools/slides.py $(ARGS)

site: .venv/dev.ok $(NPM)  ## the lessons, the manual and the API reference, in build/site; needs Node
	$(BIN)/python -m sphinx -W -E -c docs -d build/doctrees . build/site

bench: .venv/dev.ok  ## time the library beside its peers; run nothing else meanwhile
	$(BIN)/python -m benchmarks.peers $(ARGS)

# Each script may need the output of those before it. See data/README.md for what they cost.
RECIPES := fashion_mnist patches classifier mixture generators flow is_curves collapse \
	sprite_models sprite_scores embeddings failures \
	likelihood_models code_encoder code_flow prompts verdicts writings

data: .venv/test.ok  ## remake everything in data/, training included, then the lessons' outputs
	set -e; for recipe in $(RECIPES); do $(BIN)/python data/build/$$recipe.py; done
	$(BIN)/python tools/execute.py

$(NPM): tools/package.json
	cd tools && npm install --no-package-lock --no-audit --no-fund --ignore-scripts

# pip, not python: Debian without python3-venv stops between the two.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "Python 3.14 or later is needed: make PYTHON=/path/to/python …")'
	$(PYTHON) -m venv .venv

.venv/course.ok: TARGET := .
.venv/test.ok: TARGET := .[test]
.venv/dev.ok: TARGET := .[test,dev]
.venv/%.ok: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/python -m pip install --constraint constraints.txt --editable '$(TARGET)'
	touch $@
