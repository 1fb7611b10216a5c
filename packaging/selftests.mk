# SPDX-License-Identifier: GPL-2.0-only
#
# The tests that owners of real servers run, through uncore-pmu-report.

SELFTESTS = $(PREFIX)/libexec/uncore-pmu-selftests
REPORT_FILES = sbin/uncore-pmu-report share/man/man8/uncore-pmu-report.8
SELFTEST_BUILD = build/installed-selftests

# Only tests that are harmless on a machine in service belong here.
SAFE_TESTS = counters filters sums

# The harness comes with the kernel's source, and not with its headers.
LINUX_SOURCE := $(lastword $(shell ls -v /usr/src/linux-source-*.tar.* 2>/dev/null))
HARNESS_TESTS := $(if $(KSELFTEST)$(LINUX_SOURCE),$(wildcard $(SAFE_TESTS:%=selftests/guest/*/%.c)))
KSELFTEST ?= $(SELFTEST_BUILD)/harness

SELFTEST_PROGRAMS = $(patsubst selftests/%.c,$(SELFTEST_BUILD)/%,selftests/deploy/dram.c \
	$(HARNESS_TESTS))
SELFTEST_LIBRARY = $(patsubst %,$(SELFTEST_BUILD)/guest/lib/%.o,pmu \
	$(if $(HARNESS_TESTS),lab traffic))

.PHONY: selftests

selftests: $(SELFTEST_PROGRAMS)
	$(if $(HARNESS_TESTS),,@echo 'Without linux-source or KSELFTEST=, only the DRAM test is built.')

$(SELFTEST_BUILD)/harness: $(LINUX_SOURCE)
	@echo '  UNPACK  the kselftest harness'
	@mkdir -p $@.new
	@tar -x -f $< -C $@.new --strip-components=4 --wildcards --no-wildcards-match-slash \
		'*/tools/testing/selftests/kselftest*.h'
	@rm -rf $@ && mv $@.new $@

$(SELFTEST_BUILD)/%.o: selftests/%.c | $(if $(HARNESS_TESTS),$(KSELFTEST))
	@mkdir -p $(@D)
	@echo '  HOSTCC  $<'
	@$(CC) -O2 -Wall -D_GNU_SOURCE $(CPPFLAGS) $(CFLAGS) -MMD -MP -pthread \
		-Iselftests/guest/lib -isystem $(KSELFTEST) -c -o $@ $<

$(SELFTEST_PROGRAMS): %: %.o $(SELFTEST_LIBRARY)
	@$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^ -lm

-include $(wildcard $(SELFTEST_PROGRAMS:=.d) $(SELFTEST_LIBRARY:.o=.d))

install-selftests: selftests
	rm -rf "$(DESTDIR)$(SELFTESTS)"
	install -D -m 755 -t "$(DESTDIR)$(SELFTESTS)" $(SELFTEST_PROGRAMS)
	install -D -m 755 selftests/deploy/report "$(DESTDIR)$(PREFIX)/$(word 1,$(REPORT_FILES))"
	install -D -m 644 selftests/deploy/report.8 "$(DESTDIR)$(PREFIX)/$(word 2,$(REPORT_FILES))"

uninstall-selftests:
	rm -rf "$(DESTDIR)$(SELFTESTS)"
	rm -f $(foreach file,$(REPORT_FILES),"$(DESTDIR)$(PREFIX)/$(file)")
