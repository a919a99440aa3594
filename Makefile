PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
BIN := $(VENV)/bin
IN_PARALLEL := -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

.PHONY: install install-cpu oracle demo test test-quick test-upstream lint

install: $(VENV)/installed

$(VENV)/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -r requirements.txt
	touch $@

# Without CUDA, which is most of the 7 GB. `install` then finds torch in place.
install-cpu:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --index-url https://download.pytorch.org/whl/cpu \
		$(shell grep '^torch' requirements.txt)
	$(MAKE) install

# The CRF's peer, whose test skips without it. It needs a compiler, and a newer Cython than it asks for.
oracle: install
	$(BIN)/python -m pip install cython
	CYTHON_FORCE_REGEN=1 $(BIN)/python -m pip install --no-build-isolation pydensecrf2

demo: install
	$(BIN)/ipm-wsss demo

test: install
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest $(IN_PARALLEL)

test-quick: install
	$(BIN)/python -m pytest -m 'not slow and not network'

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The tests on upstream MMSegmentation 1.2.2, mmcv 2.1 and torch 2.1. Needs micromamba.
UPSTREAM ?= .venv-upstream
test-upstream: $(UPSTREAM)/installed
	PYTHON=$(abspath $(UPSTREAM))/bin/python OMP_NUM_THREADS=1 \
		$(UPSTREAM)/bin/python -m pytest $(IN_PARALLEL)

$(UPSTREAM)/installed: pyproject.toml
	micromamba create -y -p $(abspath $(UPSTREAM)) -c conda-forge 'mmcv=2.1.0=cpu*' pytorch=2.1 \
		torchvision=0.16 pip 'numpy<2'
	$(UPSTREAM)/bin/python -m pip install mmsegmentation==1.2.2 mmpretrain==1.2.0 ftfy regex \
		'numpy<2' 'opencv-python-headless<4.12' pytest pytest-xdist -e .
	touch $@
