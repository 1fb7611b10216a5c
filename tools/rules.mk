# SPDX-License-Identifier: GPL-2.0-only

# GIO's streams on descriptors are in the same library, with headers of their own.
HOST_INCLUDES += $(patsubst -I%,-isystem %,$(shell pkg-config --cflags gio-unix-2.0 2>/dev/null))

UNCORECTL_SOURCES = $(wildcard tools/lib/*.c tools/uncorectl/*.c tools/uncorectl/*/*.[cS]) \
	$(addprefix driver/lib/,encoding.c fit.c schedule.c) \
	$(DESCRIPTIONS) generated/uncore_catalogues.c generated/ibs_catalogues.c
UNCORECTL_OBJECTS = $(UNCORECTL_SOURCES:%=build/uncorectl/%.o)
UNCORECTL_FILES = bin/uncorectl share/man/man1/uncorectl.1 \
	share/bash-completion/completions/uncorectl lib/systemd/system/uncorectl-export.service \
	share/uncore-pmu/prometheus-rules.yml

uncorectl: $(UNCORECTL_OBJECTS)
	@echo '  HOSTLD  $@'
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(HOST_LIBS) -lcsv -lmicrohttpd -lpci -lncurses -ltinfo -lm

build/uncorectl/%.o: % | build/uncorectl/libraries
	@mkdir -p $(@D)
	@echo '  HOSTCC  $<'
	@$(CC) $(HOST_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

build/uncorectl/tools/uncorectl/metrics/shipped.S.o: tools/uncorectl/metrics/metrics.json \
	$(wildcard sysfs-events/descriptions*.json)
build/uncorectl/tools/uncorectl/main.c.o: dkms.conf

build/uncorectl/libraries:
	@printf '#include <%s>\n' glib.h jansson.h csv.h curses.h microhttpd.h pci/pci.h | \
		$(CC) $(HOST_CFLAGS) -E - >/dev/null 2>&1 || \
		{ echo 'uncorectl needs libglib2.0-dev, libjansson-dev, libcsv-dev,' \
			'libncurses-dev, libmicrohttpd-dev and libpci-dev.' >&2; exit 1; }
	@mkdir -p $(@D)
	@touch $@

-include $(wildcard $(UNCORECTL_OBJECTS:.o=.d))

build/selftests/uncorectl-fuzz: $(wildcard tools/uncorectl/metrics/* tools/uncorectl/saved/* \
	tools/lib/*)

.PHONY: install-uncorectl uninstall-uncorectl

install-uncorectl: uncorectl
	install -D -m 755 uncorectl "$(DESTDIR)$(PREFIX)/$(word 1,$(UNCORECTL_FILES))"
	install -D -m 644 tools/uncorectl/uncorectl.1 "$(DESTDIR)$(PREFIX)/$(word 2,$(UNCORECTL_FILES))"
	install -D -m 644 tools/uncorectl/completion.bash "$(DESTDIR)$(PREFIX)/$(word 3,$(UNCORECTL_FILES))"
	sed 's|@PREFIX@|$(PREFIX)|' tools/uncorectl/export/uncorectl-export.service | \
		install -D -m 644 /dev/stdin "$(DESTDIR)$(PREFIX)/$(word 4,$(UNCORECTL_FILES))"
	install -D -m 644 tools/uncorectl/export/prometheus-rules.yml \
		"$(DESTDIR)$(PREFIX)/$(word 5,$(UNCORECTL_FILES))"

uninstall-uncorectl:
	rm -f $(foreach file,$(UNCORECTL_FILES),"$(DESTDIR)$(PREFIX)/$(file)")
	rmdir "$(DESTDIR)$(PREFIX)/share/uncore-pmu" 2>/dev/null || true

host-programs: uncorectl
