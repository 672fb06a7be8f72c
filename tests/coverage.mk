# Line coverage of the three suites. Included by the Makefile; see docs/testing.md.

.PHONY: coverage

LEAST_COVERAGE := 90
COVERAGE := $(BUILD)/coverage
# gcovr reads what gcc writes. Unoptimised, each line is counted where it stands; and threads share
# the counters. No allocation is failed, since gcc's writer of counts would crash on that.
COVERED := BUILD=$(COVERAGE) CC=gcc CXX=g++ LTO= CXXFLAGS=-O0 SWEEP=0 \
	CFLAGS='-O0 --coverage -fprofile-update=prefer-atomic'

coverage: ## install what is missing, run the tests, and report the lines that they cover
	@$(DEPS) install build test coverage
	@mkdir -p $(COVERAGE)/html
	@find $(COVERAGE) -name '*.gcda' -delete
	+@$(SUBMAKE) test-build $(COVERED)
	@gcovr --root . --filter model/ --filter sim/ --json-summary $(COVERAGE)/summary.json \
		--html-details $(COVERAGE)/html/index.html $(COVERAGE)/obj/model $(COVERAGE)/obj/sim
	@echo 'Line by line: $(COVERAGE)/html/index.html'
	@python3 -B tests/check_coverage.py $(COVERAGE)/summary.json $(LEAST_COVERAGE) model sim
