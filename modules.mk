# SPDX-License-Identifier: GPL-2.0-only
#
# Calls the kernel's build system, for the Makefile and for dkms: make -f modules.mk KDIR=DIRECTORY

kernel_has = $(shell grep -sx 'CONFIG_$1=y' $(KDIR)/include/config/auto.conf)
not_given = $(if $(filter command,$(origin $1)),,$1)

# A kernel's compiler flags suit only the tools that built it, and kbuild does not recall those.
ifndef LLVM
ifneq ($(and $(call kernel_has,CC_IS_CLANG),$(call kernel_has,LD_IS_LLD)),)
KBUILD_OPTIONS += LLVM=1
else ifneq ($(and $(call kernel_has,CC_IS_CLANG),$(call not_given,CC)),)
KBUILD_OPTIONS += CC=clang
else ifneq ($(and $(call kernel_has,LD_IS_LLD),$(call not_given,LD)),)
KBUILD_OPTIONS += LD=ld.lld
endif
endif

# Type information for BPF would need pahole, and nothing here is meant for BPF.
KBUILD_OPTIONS += CONFIG_DEBUG_INFO_BTF_MODULES= PAHOLE_VERSION=0 CONFIG_PAHOLE_VERSION=0

.PHONY: modules
modules:
	@[ -e $(KDIR)/Makefile ] || { echo "No kernel headers in $(KDIR): install" \
		"linux-headers-$$(uname -r) or kernel-devel-$$(uname -r), or give KDIR=." >&2; exit 1; }
	$(MAKE) -C $(KDIR) M=$(CURDIR) $(KBUILD_OPTIONS) modules
