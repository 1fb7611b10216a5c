#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# usage: discovery-fuzz.sh [RUNS [SEED]]
set -u
# shellcheck source=selftests/tap.sh
. selftests/tap.sh
# shellcheck source=selftests/lab/common.sh
. selftests/lab/common.sh

become_root "$0" "$@"
host_packages clang libclang-rt-dev
fuzzer=build/selftests/discovery-fuzz
make -s $fuzzer || exit
corpus=$(mktemp -d)
trap 'rm -rf "$corpus"' EXIT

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

check "${1:-5000000} tables place no register out of bounds" \
	$fuzzer -runs="${1:-5000000}" -seed="${2:-1}" -max_len=256 -use_value_profile=1 \
	-verbosity=0 -artifact_prefix=$fuzzer- "$corpus"
tap_done
