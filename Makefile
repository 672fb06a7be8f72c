# `make help` lists the targets.

BUILD ?= build
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2
LTO ?= -flto=auto
PKG_CONFIG ?= pkg-config
OBJCOPY ?= objcopy
# The C++ compiler links, and g++ cannot read the objects that clang leaves to be optimised then.
ifeq ($(origin CXX),default)
as_cxx = $(patsubst ./,,$(dir $(1)))$(subst clang,clang++,$(notdir $(1)))
CXX := $(if $(findstring clang,$(notdir $(CC))),$(foreach word,$(CC),$(call as_cxx,$(word))),$(CXX))
endif

VERSION := $(shell sed -n 's/.*define CHUNKSIM_VERSION "\(.*\)"/\1/p' sim/include/chunksim/chunksim.h)
SONAME := libchunksim.so.0

# Targets that install packages first build in a second make, which can then find them.
# A line that calls it begins with +, or `make -j` would give it just one job.
JOBS = $(if $(findstring -j,$(MAKEFLAGS)),,-j$(shell nproc 2>/dev/null || echo 1))
SUBMAKE = $(MAKE) --no-print-directory $(JOBS)
DEPS = CC='$(CC)' CXX='$(CXX)' CPPFLAGS='$(CPPFLAGS)' PKG_CONFIG='$(PKG_CONFIG)' sh tools/deps.sh
package = $(shell $(PKG_CONFIG) $(1) 2>/dev/null)
is_clang = $(findstring clang,$(shell $(1) --version))

# Callbacks share their signatures, so unused parameters are no news.
WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wformat=2 -Wcast-qual -Wundef \
	-Wno-unused-parameter $(WERROR)
INCLUDES := -I. -Isim/include -D_XOPEN_SOURCE=700 $(call package,--cflags libuv jansson zlib)
# Otherwise a change to one function moves the others, and some become a twentieth slower.
ALIGNMENT := -falign-functions=64 $(if $(call is_clang,$(CC)),,-falign-loops=32 -fno-align-jumps)
# Fused multiply-adds would make results depend on the processor. Neighbouring fields that were
# written one by one stall the processor when they are read as a vector.
C_OPTIONS = -std=c11 $(INCLUDES) $(WARNINGS) -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-ffp-contract=off -fno-tree-slp-vectorize -fPIC -fvisibility=hidden -fno-semantic-interposition \
	$(ALIGNMENT)
CXX_OPTIONS = -std=c++17 $(INCLUDES) $(call package,--cflags-only-I tomlplusplus) $(WARNINGS) \
	-fPIC -fvisibility=hidden $(if $(call is_clang,$(CXX)),,-fno-gnu-unique)
LIBS := $(call package,--libs libuv jansson zlib) -lcsv -lm
LINK = $(CXX) $(CFLAGS) $(LTO) $(LDFLAGS) -o $@ $(filter %.o,$^) $(LIBS)

# Loading the shared C++ runtime is a third of a short run, so programs take the little they need.
STATIC_CXX ?= $(if $(wildcard $(shell $(CXX) -print-file-name=libstdc++.a)),yes)
BUILT_IN_RUNTIME := -static-libstdc++ -static-libgcc -Wl,--gc-sections
PUBLIC_NAMES_ONLY := -Wl,--version-script=tools/package/exports.map
# Plug-ins find the library's functions in the program itself.
LINK_PROGRAM = $(LINK) -rdynamic $(if $(STATIC_CXX),$(BUILT_IN_RUNTIME) $(PUBLIC_NAMES_ONLY))

# ASan records the stack of every allocation, which is quick and right only with frame pointers.
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
# clang builds ASan into the program, where the tests could not put a failing malloc() before it.
SHARED_ASAN = -shared-libsan -Wl,-rpath,$(shell $(CXX) -print-runtime-dir)
SANITIZED = BUILD=$(BUILD)/sanitized LTO= STATIC_CXX= CPPFLAGS='$(CPPFLAGS) -DCHUNKSIM_SANITIZE' \
	CFLAGS='-O1 -g $(SANITIZERS)' CXXFLAGS='-O1 $(SANITIZERS)' \
	LDFLAGS='$(LDFLAGS) $(if $(call is_clang,$(CXX)),$(SHARED_ASAN))'

sources = $(sort $(wildcard $(foreach folder,$(1),$(folder)/*.c $(folder)/*.cpp)))
objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $(call sources,$(1))))
LIBRARY_FOLDERS := model model/* sim/* sim/*/*
LIBRARY := $(call objects,$(LIBRARY_FOLDERS)) $(BUILD)/obj/page_files.o
PLUGINS := $(patsubst tools/%.c,$(BUILD)/%.so,$(wildcard tools/plugins/*.c))
ALL_FOLDERS := $(LIBRARY_FOLDERS) tools/* tests tests/* bench bench/*
ALL_SOURCES := $(call sources,$(ALL_FOLDERS))
ALL_HEADERS := $(wildcard $(addsuffix /*.h,$(ALL_FOLDERS)))

.PHONY: all help deps demo test test-build check-data lint format clean
.DELETE_ON_ERROR:
.SECONDARY: $(call objects,tools/plugins)

all: $(BUILD)/chunksim $(BUILD)/libchunksim.a $(BUILD)/$(SONAME) $(PLUGINS) ## build; never installs

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1\t\2/p' Makefile */*.mk tools/package/*.mk | expand -t 20

deps: ## install the packages for building, testing and benchmarks
	@$(DEPS) install build test bench

demo: ## install what is missing, build, and replay an example
	@$(DEPS) install build
	+@$(SUBMAKE) all
	$(BUILD)/chunksim run scenarios/examples/busy-week.toml

test: ## install what is missing, and run all tests, plain and under the sanitizers
	@$(DEPS) install build test
	+@$(SUBMAKE) --output-sync=target test-build
	+@$(SUBMAKE) --output-sync=target test-build $(SANITIZED)

# A target for each suite and for each file of the last, so that they run side by side.
CLI_TESTS := $(patsubst tests/cli/%.py,cli-%,$(wildcard tests/cli/test_*.py))
.PHONY: test-units test-scenarios $(CLI_TESTS)
test-build: test-units test-scenarios $(CLI_TESTS)

test-units: $(BUILD)/unit-tests
	$(BUILD)/unit-tests

test-scenarios: $(BUILD)/chunksim
	$(BUILD)/chunksim test scenarios

$(CLI_TESTS): cli-%: $(BUILD)/chunksim
	CHUNKSIM=$(BUILD)/chunksim python3 -B -m unittest discover -s tests/cli -p $*.py

check-data: all ## check the public traces in DATA=DIR against their known results
	@test -d '$(DATA)' || { echo 'usage: make check-data DATA=DIR' >&2; exit 2; }
	python3 -B tests/check_data.py $(BUILD)/chunksim '$(DATA)'

.PHONY: check-page
check-page: ## install what is missing, and test the HTML report in headless Chromium
	@$(DEPS) install build test page
	+@$(SUBMAKE) $(BUILD)/chunksim
	CHUNKSIM=$(BUILD)/chunksim PYTHONPATH=tests/cli python3 -B -m unittest discover -s tests/page

.PHONY: check-slurm-array
check-slurm-array: ## install what is missing, and run a study as a job array on a private Slurm
	@$(DEPS) install build slurm
	+@$(if $(CHUNKSIM),,$(SUBMAKE) $(BUILD)/chunksim)
	CHUNKSIM='$(or $(CHUNKSIM),$(BUILD)/chunksim)' sh tests/check_slurm_array.sh

.PHONY: shootout
shootout: $(BUILD)/chunksim ## compare the allocators; DATA=DIR adds the Philly trace
	@python3 -B bench/shootout.py $(BUILD)/chunksim '$(DATA)'

# Some of gcc's warnings need its optimiser. None of clang's do.
lint: ## install what is missing, and run the formatter, the linters and both compilers' warnings
	@$(DEPS) install build test bench lint
	clang-format --dry-run --Werror $(ALL_SOURCES) $(ALL_HEADERS)
	@sh tools/check_layers.sh $(filter model/% sim/% tools/%,$(ALL_SOURCES) $(ALL_HEADERS))
	+@$(SUBMAKE) objects BUILD=$(BUILD)/gcc CC=gcc CXX=g++ LTO= WERROR=-Werror CFLAGS=-O2
	+@$(SUBMAKE) objects BUILD=$(BUILD)/clang CC=clang CXX=clang++ LTO= WERROR=-Werror \
		CFLAGS=-O0 CXXFLAGS=-O0
	+@$(SUBMAKE) tidy BUILD=$(BUILD)/clang
	shellcheck .ci/run bench/*.sh tools/*.sh tests/*.sh tools/package/*.bash
	flake8 .
	mypy --strict --cache-dir=$(BUILD)/mypy tools bench

format: ## format the C and C++ sources in place
	clang-format -i $(ALL_SOURCES) $(ALL_HEADERS)

clean: ## remove all that was built
	rm -rf $(BUILD)

# The whole library as one object of machine code, in which only the public names are global.
AS_MACHINE_CODE = $(if $(call is_clang,$(CC)),,-flinker-output=nolto-rel)
$(BUILD)/libchunksim.o: $(LIBRARY)
	@echo link $@
	@$(CC) $(filter-out -fsanitize=%,$(CFLAGS)) $(LTO) $(AS_MACHINE_CODE) -r -nostdlib \
		-Wl,--force-group-allocation -o $@ $^
	@$(OBJCOPY) --wildcard --keep-global-symbol='chunksim_*' $@

$(BUILD)/libchunksim.a: $(BUILD)/libchunksim.o
	@echo archive $@
	@$(AR) rcs $@ $<

$(BUILD)/$(SONAME) $(BUILD)/chunksim: tools/package/exports.map

$(BUILD)/$(SONAME): $(BUILD)/libchunksim.o
	@echo link $@
	@$(LINK) -shared -Wl,-soname,$(SONAME) $(PUBLIC_NAMES_ONLY)
	@ln -sf $(SONAME) $(BUILD)/libchunksim.so

# Not from the one object, in which no function could be assumed to have just one caller.
$(BUILD)/chunksim: $(call objects,tools/chunksim) $(LIBRARY)
	@echo link $@
	@$(LINK_PROGRAM)

$(BUILD)/plugins/%.so: $(BUILD)/obj/tools/plugins/%.o
	@mkdir -p $(@D)
	@echo link $@
	@$(CC) $(CFLAGS) $(LTO) $(LDFLAGS) -shared -o $@ $<

$(BUILD)/unit-tests: LIBS += $(call package,--libs check)
$(BUILD)/unit-tests: $(call objects,tests tests/twins) $(LIBRARY)
	@echo link $@
	@$(LINK)

$(BUILD)/obj/%.o: %.c Makefile | $(BUILD)/obj
	@mkdir -p $(@D)
	@echo compile $<
	@$(CC) $(C_OPTIONS) $(CPPFLAGS) $(CFLAGS) $(LTO) -MMD -MP -c $< -o $@

$(BUILD)/obj/%.o: %.cpp Makefile | $(BUILD)/obj
	@mkdir -p $(@D)
	@echo compile $<
	@$(CXX) $(CXX_OPTIONS) $(CPPFLAGS) $(CXXFLAGS) -MMD -MP -c $< -o $@

# The files of the HTML report become C arrays, since a string literal may be only so long.
PAGE := sim/report/html
PAGE_SCRIPTS := $(PAGE)/basics.js $(PAGE)/charts.js $(PAGE)/report.js
embed = echo 'const unsigned char $(1)[] = {' && od -An -v -tu1 $(2) | sed 's/[0-9][0-9]*/&,/g' && \
	echo '0};'
$(BUILD)/obj/page_files.c: $(PAGE)/page.html $(PAGE)/page.css $(PAGE_SCRIPTS) Makefile | $(BUILD)/obj
	@echo embed $(PAGE)
	@{ echo '#include "sim/report/html/html.h"' && $(call embed,PAGE_HTML,$(PAGE)/page.html) && \
		$(call embed,PAGE_STYLE,$(PAGE)/page.css) && $(call embed,PAGE_SCRIPT,$(PAGE_SCRIPTS)); } >$@

$(BUILD)/obj/page_files.o: $(BUILD)/obj/page_files.c sim/report/html/html.h
	@$(CC) $(C_OPTIONS) $(CPPFLAGS) $(CFLAGS) $(LTO) -c $< -o $@

$(BUILD)/obj:
	@$(DEPS) check build
	@mkdir -p $@

# How far the static analyser follows each function's paths. Its own 225000 is too slow for CI.
ANALYZER_STEPS ?= 40000

.PHONY: objects tidy
objects: $(call objects,$(ALL_FOLDERS))
tidy: $(patsubst %,$(BUILD)/obj/%.tidy-$(ANALYZER_STEPS),$(basename $(ALL_SOURCES)))

# One file a process: given several, clang-tidy 14 misjudges every va_list after the first.
$(BUILD)/obj/%.tidy-$(ANALYZER_STEPS): $(BUILD)/obj/%.o .clang-tidy
	@echo tidy $*
	@clang-tidy --quiet $(wildcard $*.c $*.cpp) -- $(INCLUDES) \
		-Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_STEPS) \
		$(if $(wildcard $*.c),-std=c11,-std=c++17) >$@ 2>&1 || { cat $@; exit 1; }

include bench/bench.mk
include tests/coverage.mk
include tools/package/install.mk

fuzz: ## install what is missing, and fuzz each parser, or TARGET=NAME, for SECONDS=120
include tests/fuzz/fuzz.mk

-include $(patsubst %.o,%.d,$(call objects,$(ALL_FOLDERS)))
