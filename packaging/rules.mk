# SPDX-License-Identifier: GPL-2.0-only
#
# make install [DESTDIR=] [EVENTS=], make uninstall, make deb, make rpm [RPMBUILD_OPTIONS=]

VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"$$/\1/p' dkms.conf)
HOST_CFLAGS += -DUNCORE_VERSION='"$(VERSION)"'

# dkms, kmod and the rule look in these places, whatever PREFIX is.
DKMS_SOURCE = /usr/src/uncore-pmu-$(VERSION)
MODPROBE_RULE = /usr/lib/modprobe.d/uncore-pmu.conf
HAND_OVER = /usr/libexec/uncore-pmu/hand-over
DOCUMENTS = $(PREFIX)/share/doc/uncore-pmu

# The tables go in ready-made, private events and all, so that dkms needs no generator.
TABLES = generated/uncore_catalogues.c generated/ibs_catalogues.c
DKMS_FILES = dkms.conf modules.mk Kbuild $(TABLES) $(shell find driver include -name '*.[ch]' \
	! -name '*.mod.c' -o -name '*.mk')

PARTS = driver documents selftests uncorectl
SUBMAKE = $(MAKE) --no-print-directory

.PHONY: install uninstall installables deb rpm
.PHONY: $(foreach part,$(PARTS),install-$(part) uninstall-$(part))

installables: $(TABLES) uncorectl selftests

# Installed tables remember EVENTS, so that an upgrade does not drop those events unasked.
.PHONY: keep-private-events
install install-driver: keep-private-events
keep-private-events:
ifeq ($(origin EVENTS),undefined)
	@! from=$$(cat "$(DESTDIR)"/usr/src/uncore-pmu-*/private-events 2>/dev/null) || { echo \
		"uncore-pmu: installed with EVENTS=$$from: give that again, or EVENTS= to drop them" >&2; \
		exit 1; }
endif

ifdef DESTDIR
install: $(PARTS:%=install-%)
uninstall: $(PARTS:%=uninstall-%)
else
# If packages are installed, that is the first thing to say.
.PHONY: may-install
keep-private-events: may-install
may-install:
	@packaging/register check install

# An installed version goes only once its successor is known to build.
install:
	+@$(SUBMAKE) installables $(if $(shell packaging/register list),modules)
	@packaging/register remove
	+@$(SUBMAKE) $(PARTS:%=install-%)
	@packaging/register add $(VERSION)

uninstall:
	@packaging/register check uninstall
	@systemctl --quiet disable --now uncorectl-export.service 2>/dev/null || true
	@packaging/register remove
	@[ ! -x $(HAND_OVER) ] || $(HAND_OVER) stop
	+@$(SUBMAKE) $(PARTS:%=uninstall-%)
endif

install-driver: export USER_EVENTS = $(EVENTS)
install-driver: $(TABLES)
	rm -rf "$(DESTDIR)$(DKMS_SOURCE)"
	@for file in $(DKMS_FILES); do \
		install -D -m 644 $$file "$(DESTDIR)$(DKMS_SOURCE)/$$file" || exit; done
	install -m 644 sysfs-events/CREDITS "$(DESTDIR)$(DKMS_SOURCE)"
	@[ -z "$$USER_EVENTS" ] || printf '%s\n' "$$USER_EVENTS" >"$(DESTDIR)$(DKMS_SOURCE)/private-events"
	install -D -m 755 packaging/hand-over "$(DESTDIR)$(HAND_OVER)"
	install -D -m 644 packaging/modprobe.conf "$(DESTDIR)$(MODPROBE_RULE)"

uninstall-driver:
	rm -f "$(DESTDIR)$(MODPROBE_RULE)"
	rm -rf "$(DESTDIR)$(DKMS_SOURCE)" "$(DESTDIR)$(dir $(HAND_OVER))"

install-documents:
	install -D -m 644 -t "$(DESTDIR)$(DOCUMENTS)" sysfs-events/CREDITS \
		README.md Documentation/*.rst Documentation/*.png Documentation/*.svg
	install -D -m 644 -t "$(DESTDIR)$(DOCUMENTS)/developers" Documentation/developers/*
	install -D -m 644 -t "$(DESTDIR)$(DOCUMENTS)/ABI/testing" Documentation/ABI/testing/*

uninstall-documents:
	rm -rf "$(DESTDIR)$(DOCUMENTS)"

deb rpm: export USER_EVENTS = $(EVENTS)
deb rpm:
	@packaging/make-packages $@ $(VERSION)

include packaging/selftests.mk
