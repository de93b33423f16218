# Each target first installs what it needs, into .venv.
PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: install test lint demo

install: $(INSTALLED)

# On Linux, torch brings gigabytes of CUDA by default. Without a GPU, take its CPU build, which uv knows where to find.
$(INSTALLED): pyproject.toml .python-version
	$(PYTHON) -m venv .venv
	if [ "$$(uname)" = Linux ] && ! nvidia-smi >/dev/null 2>&1 && ! $(BIN)/pip show --quiet torch 2>/dev/null; then \
		$(BIN)/pip install --quiet uv && $(BIN)/uv pip install --python $(BIN)/python --torch-backend cpu torch \
			|| echo "Taking torch's default build instead."; \
	fi
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

test: $(INSTALLED)
	$(BIN)/pytest

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

demo: $(INSTALLED)
	$(BIN)/accelerate launch train_scripts/train_spo.py --num_train_epochs 10 --output_dir runs/demo --overwrite_output_dir
	$(BIN)/python train_scripts/demo.py runs/demo
