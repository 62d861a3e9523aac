# The short way in. CMake and Ninja do the work, and each goal first installs what it lacks.

BUILD ?= build
PREFIX ?= /usr/local
WERROR ?= OFF
JOBS ?= $(shell nproc)
SEED ?= $(shell date +%s)
SECONDS ?= 60
TARGET ?= gfx1100

BUILD_PACKAGES = gcc libc6-dev cmake ninja-build libmsgpack-dev opencl-c-headers libyaml-dev \
    spirv-headers libjansson-dev
PACKAGING_PACKAGES = dpkg-dev file
ADOPTION_PACKAGES = $(PACKAGING_PACKAGES) pkg-config groff-base locales libamdhip64-dev
PEER_PACKAGES = clang-22 llvm-22 lld-22 python3
INTEL_PACKAGES = intel-opencl-icd libigc-tools ocl-icd-libopencl1 util-linux
SPIRV_PACKAGES = clang-15 llvm-spirv-15 glslang-tools spirv-tools
TEST_PACKAGES = $(PEER_PACKAGES) $(SPIRV_PACKAGES) $(INTEL_PACKAGES) $(ADOPTION_PACKAGES) \
    libclc-22 libcmocka-dev libmpfr-dev python3-numpy graphviz chromium
DRIVER_PACKAGES = ocl-icd-opencl-dev libegl1 clinfo python3-pyopencl
BENCH_PACKAGES = $(PEER_PACKAGES) $(INTEL_PACKAGES) time oclgrind \
    glslang-tools libvulkan-dev mesa-vulkan-drivers
LIBFUZZER_PACKAGES = $(PEER_PACKAGES) $(SPIRV_PACKAGES) $(INTEL_PACKAGES) libclang-rt-22-dev \
    python3-numpy
LINT_PACKAGES = clang-format-14 clang-tidy-14 flake8 mypy shellcheck git libvulkan-dev

CONFIGURE = cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING -DCRULLER_WERROR=$(WERROR)
CRULLER = $(BUILD)/cruller

.PHONY: all install package demo test tsan conformance fuzz fuzz-parsers coverage bench \
    bench-full accuracy coefficients lint clean with-tests
.NOTPARALLEL:

all:
	@scripts/install-packages $(BUILD_PACKAGES)
	@test -f $(BUILD)/build.ninja || $(CONFIGURE) -DCRULLER_TESTS=OFF
	@ninja -C $(BUILD) -j $(JOBS) product

install: all
	cmake --install $(BUILD) --prefix "$(PREFIX:~/%=$(HOME)/%)"
	-@test -n "$(DESTDIR)" || test "$$(id -u)" != 0 || /sbin/ldconfig

package: all
	@scripts/install-packages $(PACKAGING_PACKAGES)
	cd $(BUILD) && cpack

demo: all
	$(CRULLER) examples/saxpy.cl -o $(BUILD)/saxpy.hsaco
	$(CRULLER) run $(BUILD)/saxpy.hsaco --global 8 --arg n=8 --arg a=0.5 --arg x=range:8 \
	    --arg y=10,10,10,10,10,10,10,10 --print y
	$(CRULLER) stats $(BUILD)/saxpy.hsaco examples/gemm.cl

with-tests:
	@scripts/install-packages $(BUILD_PACKAGES) $(TEST_PACKAGES) $(DRIVER_PACKAGES)
	@$(CONFIGURE) -DCRULLER_TESTS=ON

test: with-tests
	@ninja -C $(BUILD) -j $(JOBS)
	@python3 -B scripts/corpus.py --folder $(BUILD)/corpus fetch benchmark
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure --no-tests=error

tsan:
	@$(MAKE) --no-print-directory with-tests BUILD=$(BUILD)/tsan CFLAGS="-g1 -fsanitize=thread"
	@ninja -C $(BUILD)/tsan -j $(JOBS) compiler_api_test
	ctest --test-dir $(BUILD)/tsan -R compiler_api_test --output-on-failure --no-tests=error

conformance: all
	@scripts/install-packages $(PEER_PACKAGES) $(SPIRV_PACKAGES) $(DRIVER_PACKAGES) clblast-tests \
	    clang-19
	@PYTHONPATH=tests:scripts CRULLER=$(CRULLER) python3 -B -m conformance --target $(TARGET) \
	    --jobs $(JOBS) $(CONFORMANCE)

fuzz: all
	@scripts/install-packages python3
	@PYTHONPATH=tests CRULLER=$(CRULLER) python3 -B -m fuzz --seed $(SEED) --seconds $(SECONDS) $(FUZZ)

# A build of its own, with the sanitizers and libFuzzer's counters. The seeds need NumPy.
fuzz-parsers: all
	@scripts/install-packages $(LIBFUZZER_PACKAGES)
	@cmake -S . -B $(BUILD)/parsers -G Ninja --log-level=WARNING -DCRULLER_TESTS=OFF \
	    -DCMAKE_C_COMPILER=clang-22 -DCMAKE_BUILD_TYPE=Fuzz \
	    -DCMAKE_C_FLAGS="-O1 -gline-tables-only -fsanitize=address,undefined,fuzzer-no-link"
	@ninja -C $(BUILD)/parsers -j $(JOBS) fuzz_parsers
	@PYTHONPATH=tests /usr/bin/python3 -B -m parsers --cruller $(CRULLER) --seconds $(SECONDS) \
	    --fuzzer $(BUILD)/parsers/tests/parsers/fuzz_parsers --folder $(BUILD)/parsers/runs \
	    --jobs $(JOBS) $(PARSERS)

# A build of its own, in which only the optimiser, the back ends and the rules count their lines.
KERNELS ?= 500
FURTHER ?= 2400
COUNTED = src/opt/;src/machine/;/codegen/;rule_matchers
coverage:
	@scripts/install-packages $(BUILD_PACKAGES) python3
	@cmake -S . -B $(BUILD)/coverage -G Ninja --log-level=WARNING -DCRULLER_TESTS=OFF \
	    -DCMAKE_C_COMPILER=gcc -DCMAKE_BUILD_TYPE=Coverage \
	    -DCMAKE_C_FLAGS="--coverage -fprofile-filter-files='$(COUNTED)'"
	@ninja -C $(BUILD)/coverage -j $(JOBS) cruller
	@PYTHONPATH=tests CRULLER=$(BUILD)/coverage/cruller python3 -B -m fuzz.coverage \
	    --count $(KERNELS) --further $(FURTHER)

# One hashcat program in so many.
bench-full: AMD_SAMPLE = 40
bench-full: INTEL_SAMPLE = 40
AMD_SAMPLE = 0
INTEL_SAMPLE = 0
BENCH = PYTHONPATH=scripts python3 -B bench/$(1).py --build $(BUILD)

bench: all
	@scripts/install-packages $(BENCH_PACKAGES)
	@$(call BENCH,compile_time) --target gfx1100 --hashcat $(AMD_SAMPLE)
	@$(call BENCH,compile_time) --target xe-lp --hashcat $(INTEL_SAMPLE)
	@$(call BENCH,quality)
	@$(call BENCH,resources) --hashcat $(AMD_SAMPLE)
	@cmake --log-level=WARNING $(BUILD) && ninja -C $(BUILD) time_shader
	@$(call BENCH,aco)
	@$(call BENCH,scaling)
	@$(call BENCH,simulator)

bench-full: bench
	@$(call BENCH,sweep)

SAMPLES ?= 200000
accuracy: with-tests
	@ninja -C $(BUILD) -j $(JOBS) builtins_accuracy_test
	@$(BUILD)/tests/builtins_accuracy_test $(SAMPLES)

coefficients:
	@scripts/install-packages sollya
	scripts/sollya/generate.sh

lint: with-tests
	@scripts/install-packages $(LINT_PACKAGES)
	@scripts/lint $(BUILD) $(JOBS)

clean:
	rm -rf $(BUILD)
