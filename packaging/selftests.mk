# SPDX-License-Identifier: GPL-2.0-only
#
# The tests that owners of real servers run, through uncore-pmu-report.

SELFTESTS = $(PREFIX)/libexec/uncore-pmu-selftests
REPORT_FILES = sbin/uncore-pmu-report share/man/man8/uncore-pmu-report.8
SELFTEST_BUILD = build/installed-selftests

# Only tests that leave the machine as it was belong here.
SAFE_TESTS = counters filters sums

# The harness comes with the kernel's source, and not with its headers.
LINUX_SOURCE := $(lastword $(shell ls -v /usr/src/linux-source-*.tar.* 2>/dev/null))
HARNESS_TESTS := $(if $(KSELFTEST)$(LINUX_SOURCE),$(wildcard $(SAFE_TESTS:%=selftests/guest/*/%.c)))
KSELFTEST ?= $(SELFTEST_BUILD)/harness

SELFTEST_PROGRAMS = $(patsubst selftests/%.c,$(SELFTEST_BUILD)/%,$(HARNESS_TESTS))
SELFTEST_LIBRARY = $(patsubst %,$(SELFTEST_BUILD)/guest/lib/%.o,pmu lab traffic)

# The report shares its objects with uncorectl.
REPORT = build/report/uncore-pmu-report
STREAM = build/report/stream
REPORT_SOURCES = $(filter-out %/stream.c,$(wildcard selftests/report/*.c)) \
	selftests/guest/lib/pmu.c tools/lib/files.c tools/lib/text.c driver/lib/discovery.c \
	$(DESCRIPTIONS) generated/uncore_catalogues.c
STREAM_SOURCES = selftests/report/stream.c selftests/guest/lib/pmu.c

.PHONY: selftests report

report: $(REPORT) $(STREAM)

# DESCRIPTIONS is set in a later file.
.SECONDEXPANSION:
$(REPORT): $$(addprefix build/uncorectl/,$$(addsuffix .o,$$(REPORT_SOURCES)))
$(STREAM): $(STREAM_SOURCES:%=build/uncorectl/%.o)
$(REPORT) $(STREAM):
	@mkdir -p $(@D)
	@echo '  HOSTLD  $@'
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(HOST_LIBS) -lm

build/uncorectl/selftests/report/%: HOST_CFLAGS += -Iselftests/guest/lib -Wno-unused-parameter
$(patsubst %,build/uncorectl/selftests/report/%.c.o,main about): dkms.conf

-include $(wildcard build/uncorectl/selftests/report/*.d build/uncorectl/selftests/guest/lib/*.d \
	build/uncorectl/driver/lib/discovery.c.d)

host-programs: report

selftests: report $(SELFTEST_PROGRAMS)
	$(if $(HARNESS_TESTS),,@echo 'Without linux-source or KSELFTEST=, the report has no kselftests.')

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
	install -D -m 755 -t "$(DESTDIR)$(SELFTESTS)/workloads" $(STREAM)
	$(if $(SELFTEST_PROGRAMS),install -m 755 -t "$(DESTDIR)$(SELFTESTS)" $(SELFTEST_PROGRAMS))
	install -D -m 755 $(REPORT) "$(DESTDIR)$(PREFIX)/$(word 1,$(REPORT_FILES))"
	install -D -m 644 selftests/report/report.8 "$(DESTDIR)$(PREFIX)/$(word 2,$(REPORT_FILES))"

uninstall-selftests:
	rm -rf "$(DESTDIR)$(SELFTESTS)"
	rm -f $(foreach file,$(REPORT_FILES),"$(DESTDIR)$(PREFIX)/$(file)")
