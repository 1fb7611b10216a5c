# SPDX-License-Identifier: GPL-2.0-only

obj-m += uncore_pmu.o
objects_in = $(patsubst $(src)/%.c,%.o,$(sort $(wildcard $(1:%=$(src)/driver/%/*.c))))
uncore_pmu-y := driver/module.o driver/counters/hot_path.o driver/counters/setup.o
uncore_pmu-y += $(call objects_in,perf sysfs probe lib platforms)
uncore_pmu-y += generated/uncore_catalogues.o

ifdef CONFIG_CPU_SUP_AMD
-include $(src)/driver/ibs/objects.mk
endif

# Each probe that compiles defines HAVE_<its name>. Version numbers would miss backports.
probes := $(patsubst $(src)/include/probes/%.c,generated/probes/%.h, \
	$(wildcard $(src)/include/probes/*.c))
targets += $(probes)

# A probe must fail with an error, not a warning: "-w" keeps warning flags from changing the answer.
# The release is part of the command, so that another kernel is probed anew.
quiet_cmd_probe = PROBE   $*
      cmd_probe = mkdir -p $(@D); { echo "/* Linux $(KERNELRELEASE) */"; \
	if $(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) $(KBUILD_CPPFLAGS) $(KBUILD_CFLAGS) -DMODULE \
		-DKBUILD_MODNAME=\"probe\" -w -fsyntax-only $< 2>/dev/null; \
	then echo "$(pound)define HAVE_$*" | sed 's/HAVE_.*/\U&/'; fi; } >$@

$(obj)/generated/probes/%.h: $(src)/include/probes/%.c FORCE
	$(call if_changed,probe)

$(addprefix $(obj)/,$(foreach module,$(obj-m),$($(module:.o=-y)))): $(addprefix $(obj)/,$(probes))

ccflags-y += -I$(src)/include -I$(src)/driver $(addprefix -include $(obj)/,$(probes))
ccflags-y += -include $(src)/include/uncore_compat.h

# The hot path's inline functions are also called from other files. The kernel's "inline" gives
# each of them one external definition, which may use static names.
ccflags-$(CONFIG_CC_IS_CLANG) += -Wno-static-in-inline

version := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"$$/\1/p' $(src)/dkms.conf)
ccflags-y += -DUNCORE_VERSION='"$(version)"'
