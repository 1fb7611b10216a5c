#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# usage: generator-fuzz.sh [RUNS [SEED]]
set -u
# shellcheck source=selftests/tap.sh
. selftests/tap.sh
# shellcheck source=selftests/lab/common.sh
. selftests/lab/common.sh

if ! dpkg -s clang libclang-rt-dev >/dev/null 2>&1; then
	become_root "$0" "$@"
	host_packages clang libclang-rt-dev
fi
fuzzer=build/selftests/generator-fuzz
make -s $fuzzer || exit
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/corpus"

# Seeds: a few neighbouring events of the catalogue, an override, and an alias.
index=0
for platform in wsm snbep bdx skx icx gnr; do
	events=sysfs-events/catalogue/$platform/events.json
	for line in $(seq 2 97 $(($(wc -l <$events) - 5))); do
		some=$(sed -n "$line,+2p" $events)
		printf '\x0'$index'[%s{}]\f[%s {"EventName": "a", "AliasOf": "%s", %s}]' "$some" \
			"${some%%$'\n'*}" "$(cut -d'"' -f4 <<<"${some%%$'\n'*}")" \
			'"Filter": "edge=1", "ScaleUnit": "6.1e-5MiB", "Listing": "common"' \
			>"$work/corpus/$platform$line"
	done
	index=$((index + 1))
done
grep -ohE '"[A-Za-z_0-9]+"' sysfs-events/{event_file,encode,catalogue}.c driver/platforms/* |
	sort -u >"$work/words"

check "${1:-300000} inputs cause no crash, leak or undefined behaviour" \
	$fuzzer -runs="${1:-300000}" -seed="${2:-1}" -max_len=2048 -timeout=10 -verbosity=0 \
	-close_fd_mask=2 -dict="$work/words" -artifact_prefix=$fuzzer- "$work/corpus"
tap_done
