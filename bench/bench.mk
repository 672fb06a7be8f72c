# Benchmarks, profiles and instruction counts. Included by the Makefile; see docs/performance.md.

.PHONY: bench bench-builds profile check-bench check-instructions update-instructions

# As one word for the shell, whatever quotes it holds.
quoted = '$(subst ','\'',$(1))'

BENCH_OPTIONS := ONLY REPEATS SCALE LIMIT JSON ALLOCATOR PEER TRACE PROCESSORS QUEUE
# Of two values for a name the later wins, so the user's come after the defaults in $(1).
run_bench = mkdir -p $(BUILD)/bench-files && \
	$(BUILD)/bench CHUNKSIM=$(BUILD)/chunksim FOLDER=$(BUILD)/bench-files $(1) \
	$(foreach name,$(BENCH_OPTIONS),$(if $($(name)),$(call quoted,$(name)=$($(name)))))

bench: ## measure speed and memory; ONLY=WORD, PEER=COMMAND, ALLOCATOR=FILE.so
	+@$(SUBMAKE) $(BUILD)/bench $(BUILD)/chunksim
	@$(call run_bench,JSON=$(BUILD)/bench.json)

check-bench: ## test the benchmark program on tiny workloads, with no timing
	@$(DEPS) install build test
	+@$(SUBMAKE) $(BUILD)/bench $(BUILD)/chunksim $(PLUGINS)
	BUILD=$(BUILD) python3 -B -m unittest discover -s tests/bench

$(BUILD)/bench: $(call objects,bench tests/twins) $(LIBRARY)
	@echo link $@
	@$(LINK_PROGRAM)

# The usual program, with one of gperftools' libraries. Nothing calls them, so they are forced in.
VARIANTS := $(BUILD)/variants
$(VARIANTS)/tcmalloc: GPERFTOOLS := libtcmalloc_minimal
$(VARIANTS)/cpu-profiled: GPERFTOOLS := libprofiler
$(VARIANTS)/heap-profiled: GPERFTOOLS := libtcmalloc
$(VARIANTS)/cpu-profiled $(VARIANTS)/heap-profiled: $(call objects,bench/profiled)
$(addprefix $(VARIANTS)/,tcmalloc cpu-profiled heap-profiled): $(call objects,tools/chunksim) \
		$(LIBRARY)
	@mkdir -p $(@D)
	@echo link $@
	@$(LINK_PROGRAM) -Wl,--no-as-needed $(call package,--libs $(GPERFTOOLS))

# build_variant,NAME,SETTINGS compiles everything again, and leaves the program as $(VARIANTS)/NAME.
build_variant = $(SUBMAKE) $(VARIANTS)/$(1).build/chunksim BUILD=$(VARIANTS)/$(1).build $(2) && \
	cp $(VARIANTS)/$(1).build/chunksim $(VARIANTS)/$(1)
IS_X86 = $(findstring x86_64,$(shell $(CC) -dumpmachine))
RIVALS = tcmalloc no-lto $(if $(IS_X86),popcnt-bmi)

bench-builds: ## install what is missing, and measure tcmalloc, LTO and the CPU's bit instructions
	@$(DEPS) install build bench
	+@$(SUBMAKE) $(BUILD)/bench $(BUILD)/chunksim $(VARIANTS)/tcmalloc
	+@$(call build_variant,no-lto,LTO=)
	+@$(if $(IS_X86),$(call build_variant,popcnt-bmi,CFLAGS='$(CFLAGS) -mpopcnt -mlzcnt -mbmi -mbmi2'))
	@$(call run_bench,JSON=$(BUILD)/bench-builds.json ONLY=build/ REPEATS=5 \
		$(addprefix RIVAL=$(VARIANTS)/,$(RIVALS)))

profile: ## install what is missing, and profile the CPU and heap on SCENARIO=FILE, with ARGS=...
	@test -n $(call quoted,$(SCENARIO)$(ARGS)) || \
		{ echo 'usage: make profile SCENARIO=FILE [ARGS=OPTIONS]' >&2; exit 2; }
	@$(DEPS) install build bench profile
	+@$(SUBMAKE) $(VARIANTS)/cpu-profiled $(VARIANTS)/heap-profiled
	@sh bench/profile.sh $(VARIANTS) $(BUILD)/profile \
		$(if $(SCENARIO),$(call quoted,$(SCENARIO))) $(ARGS)

# Counts are of a build of their own, so that the flags of the usual one cannot move them.
COUNTED := BUILD=$(BUILD)/counted CFLAGS=-O2 CXXFLAGS=-O2 LTO=-flto=auto CPPFLAGS= LDFLAGS=

check-instructions: ## install what is missing, and compare instruction counts with the stored ones
update-instructions: ## store the instruction counts
check-instructions update-instructions:
	@$(DEPS) install build test count
	+@$(SUBMAKE) $(BUILD)/counted/chunksim $(COUNTED)
	@python3 -B bench/instructions.py $(@:-instructions=) $(BUILD)/counted/chunksim $(CC)
