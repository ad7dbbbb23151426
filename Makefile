# Shortcuts over CMake. Example: make test CUDA_ARCHITECTURES=90 JOBS=4

BUILD ?= build
JOBS ?= $(shell nproc)
PREFIX ?= /usr/local
# A list such as "80;90". If it is empty, `run` and `test` build for this machine's GPUs. Without a
# GPU, and for the other targets, the build is for every architecture from sm_75 up.
CUDA_ARCHITECTURES ?= $(CUDAARCHS)
CMAKE_FLAGS ?=

export PATH := $(CURDIR)/.venv/bin:$(PATH)

# $(call build,TESTS,LOCAL_GPU), each ON or OFF, leaves the command in bin/.
define build
cmake -S . -B $(BUILD) -G Ninja -DWAVETILE_TESTS=$(1) -DWAVETILE_PYTHON=$(1) \
  -DWAVETILE_LOCAL_GPU=$(2) -DCMAKE_CUDA_ARCHITECTURES="$(CUDA_ARCHITECTURES)" $(CMAKE_FLAGS)
cmake --build $(BUILD) --parallel $(JOBS)
cmake --install $(BUILD) --component command --prefix "$(CURDIR)"
endef

.PHONY: all run test test-gpu install deb clean
.NOTPARALLEL:

all:
	scripts/setup.sh build
	$(call build,OFF,OFF)

run:
	scripts/setup.sh build
	$(call build,OFF,ON)
	bin/wfa.affine.gpu -i data/sample.seq -x

test:
	scripts/setup.sh test
	$(call build,ON,ON)
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error

test-gpu: export WAVETILE_REQUIRE_GPU = 1
test-gpu: test

# `sudo make install` keeps the configuration that `make` left.
$(BUILD)/build.ninja:
	$(MAKE) all

install: $(BUILD)/build.ninja
	cmake --build $(BUILD) --parallel $(JOBS)
	cmake --install $(BUILD) --prefix "$(PREFIX)"

deb: all
	cpack --config $(BUILD)/CPackConfig.cmake -B dist

clean:
	rm -rf $(BUILD) bin dist
