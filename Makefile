SHELL := bash
MPT_SHARED ?= ../shared
BIN := .venv/bin
RUN := $(if $(ROS_DISTRO),source install/setup.bash && )$(BIN)/python
OLDER_TESTS := live_poses and true or pictures_and_markers or without_yunet
# Tests and the demo keep their DDS traffic on this computer.
export ROS_AUTOMATIC_DISCOVERY_RANGE := LOCALHOST
export MPT_SHARED
unexport _ROS_WHEELS_BOOTSTRAP_COMPLETE
# The tests start hundreds of processes, and without a cache each would compile its libraries again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install everything demo test lint pytest install-older older bench fit soak

install:
	@scripts/install.sh $(EXTRAS)
	@$(BIN)/mpt models $(if $(wildcard $(MPT_SHARED)/models),--from $(MPT_SHARED)/models)

everything:
	@$(MAKE) --no-print-directory install EXTRAS="sim train transcribe dev"

demo:
	@$(MAKE) --no-print-directory install EXTRAS="sim transcribe"
	$(BIN)/mpt demo --out demo

test: install
	@$(MAKE) --no-print-directory --jobs 3 --output-sync lint pytest older

lint: everything
	$(BIN)/python -m ruff check .
	$(BIN)/python -m ruff format --check .
	$(BIN)/python -m mypy
	$(BIN)/lint-imports

# Tests of live nodes often wait, so there is one more worker than a small machine has cores.
pytest: everything
	$(RUN) -m pytest -n 3 --dist loadfile --no-loadscope-reorder

# With ROS sourced, every test runs on Jazzy's own Python and libraries already.
install-older:
	$(if $(ROS_DISTRO),,scripts/install-older.sh)

# The nodes must find their own environment's ROS libraries, and not those of the tests.
older: export MPT_TEST_COMMAND := env -u LD_LIBRARY_PATH -u _ROS_WHEELS_BOOTSTRAP_COMPLETE .venv/older/bin/mpt
older: everything install-older
	$(if $(ROS_DISTRO),,$(RUN) -m pytest test/test_nodes.py test/test_seeing.py -k '$(OLDER_TESTS)')

bench: everything
	$(RUN) -m benchmarks $(PARTS)

fit: everything
	$(RUN) -B $(MPT_SHARED)/bench/scenes.py .scenes/fitting --catalogue benchmarks/fitting.yaml
	$(BIN)/mpt fit .scenes/fitting/* --simulate 16

soak: everything
	$(RUN) test/soak.py
