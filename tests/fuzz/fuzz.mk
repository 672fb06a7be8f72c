# Fuzzing, and the replay of what it has found. Included by the Makefile; see docs/testing.md.

.PHONY: fuzz fuzz-replay

FUZZ_TARGETS := $(notdir $(wildcard tests/fuzz/corpus/*))
FUZZ_SHARED := $(filter-out %/main_libfuzzer.o %/main_replay.o %/exec/child.o, \
	$(call objects,tests/fuzz) $(LIBRARY))

# These calls go to confine.c, and target_protocol.c stands in for child.c.
CONFINED := -Wl,--wrap=gzopen,--wrap=stat,--wrap=uv_dlopen

# toml++ has fuzzers of its own, so the C++ gives no coverage to steer by.
FUZZ_CHECKS := -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZED := BUILD=$(BUILD)/fuzz CC=clang CXX=clang++ LTO= CPPFLAGS='$(CPPFLAGS) -DCHUNKSIM_SANITIZE' \
	CFLAGS='-O1 -g $(FUZZ_CHECKS) -fsanitize=fuzzer-no-link' CXXFLAGS='-O1 $(FUZZ_CHECKS)'

fuzz:
	@$(DEPS) install build fuzz
	+@$(SUBMAKE) $(BUILD)/fuzz/fuzzer $(FUZZED)
	@sh tests/fuzz/run.sh $(BUILD)/fuzz '$(or $(SECONDS),120)' $(or $(TARGET),$(FUZZ_TARGETS))

$(BUILD)/fuzzer: $(BUILD)/obj/tests/fuzz/main_libfuzzer.o $(FUZZ_SHARED)
	@echo link $@
	@$(LINK) $(CONFINED) -fsanitize=fuzzer

test-build: fuzz-replay
fuzz-replay: $(BUILD)/fuzz-replay
	$(BUILD)/fuzz-replay tests/fuzz/corpus

$(BUILD)/fuzz-replay: $(BUILD)/obj/tests/fuzz/main_replay.o $(FUZZ_SHARED)
	@echo link $@
	@$(LINK) $(CONFINED)
