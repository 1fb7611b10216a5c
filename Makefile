# SPDX-License-Identifier: GPL-2.0-only
#
# make [KDIR=kernel build directory] [EVENTS=directory of further event files]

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

.PHONY: host-programs test test-all lint clean

modules: generated/uncore_catalogues.c generated/ibs_catalogues.c

include modules.mk $(wildcard */rules.mk)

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
