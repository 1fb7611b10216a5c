# SPDX-License-Identifier: GPL-2.0-only
#
# make [KDIR=kernel build folder] [EVENTS=folder of further event files]

KDIR ?= /lib/modules/$(shell uname -r)/build
PREFIX ?= /usr

# Descriptions leave the fields that they do not need at zero.
HOST_CFLAGS = -O2 -Wall -Wextra -Wno-missing-field-initializers -D_GNU_SOURCE \
	-Iinclude -Itools -Itools/uncorectl $(HOST_INCLUDES)
# RHEL 8 has this GLib. A call that is newer gives a warning.
HOST_CFLAGS += -DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_56 \
	-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_56
HOST_PACKAGES = gio-2.0 jansson
HOST_INCLUDES := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(HOST_PACKAGES) 2>/dev/null))
HOST_LIBS := -Wl,--as-needed $(shell pkg-config --libs $(HOST_PACKAGES) 2>/dev/null)

.PHONY: modules host-programs test test-all lint clean

# Type information for BPF would need pahole, and nothing here is meant for BPF.
modules: generated/uncore_catalogues.c generated/ibs_catalogues.c
	@[ -e $(KDIR)/Makefile ] || { echo "No kernel headers in $(KDIR):" \
		"install linux-headers-$$(uname -r), or give KDIR=." >&2; exit 1; }
	$(MAKE) -C $(KDIR) M=$(CURDIR) CONFIG_DEBUG_INFO_BTF_MODULES= \
		PAHOLE_VERSION=0 CONFIG_PAHOLE_VERSION=0 modules

include $(wildcard */rules.mk)

test:
	@selftests/run quick

test-all:
	@selftests/run quick full

lint:
	@selftests/lint

clean:
	rm -rf build generated uncorectl Module.symvers modules.order
	find . -name .git -prune -o -type f \( -name '*.o' -o -name '*.ko' -o -name '*.mod' \
		-o -name '*.mod.c' -o -name '.*.cmd' -o -name '.*.d' \) -exec rm {} +
