#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The module loads on each CPU that Linux's own driver knows, but for those in LEFT_OUT.
# shellcheck source=selftests/host/common.sh
. "$(dirname "$0")/common.sh"

LEFT_OUT='NEHALEM_EX WESTMERE_EX XEON_PHI_KNL XEON_PHI_KNM'

sysfs-events/import-events --fetch || exit
x86=$CACHE/source/7.3/arch/x86
build/sysfs-events/generate --output "$work/tables.c" sysfs-events/catalogue || exit

# Prints the name of each CPU in the in-tree driver's table for which the module has no alias.
not_covered() {
	local name family model
	while read -r name; do
		read -r family model < <(sed -nE "s/^#define INTEL_$name\s+IFM\((\w+), *(\w+)\).*/\1 \2/p" \
			"$x86/include/asm/intel-family.h")
		grep -q "$(printf 'fam%04Xmod%04X' "$family" "$model")" "$work/tables.c" || echo "$name"
	done <"$work/in-tree"
}

sed -nE 's/.*X86_MATCH_VFM\(INTEL_(\w+),.*/\1/p' "$x86/events/intel/uncore.c" >"$work/in-tree"
check_equal "of the in-tree driver's $(wc -l <"$work/in-tree") CPUs, only these are left out" \
	"$LEFT_OUT" "$(not_covered | sort | xargs)"
tap_done
