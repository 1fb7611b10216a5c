#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Fuzzes the driver's parser of discovery tables.
# shellcheck source=selftests/host/fuzzing.sh
. "$(dirname "$0")/fuzzing.sh"

little_endian() {
	local word shift
	for word; do
		for ((shift = 0; shift < 64; shift += 8)); do
			printf '%b' "$(printf '\\x%02x' $((word >> shift & 0xff)))"
		done
	done
}

# A sound table of one box in each space.
header=(0x10300 0x3ff0 0)
little_endian "${header[@]}" 0x08300204 0x3fe0 0 >"$corpus/msr"
little_endian "${header[@]}" 0x4000000008304004 0xd00a2800 6 >"$corpus/memory"
little_endian "${header[@]}" 0x8000000008303004 0x87f61fa0 16 >"$corpus/pci"

fuzz 'tables place no register out of bounds' -max_len=256 -use_value_profile=1
