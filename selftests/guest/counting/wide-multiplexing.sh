#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Groups of sums over many boxes take long to swap. None of that may be lost from the count.
# shellcheck source=selftests/tap.sh
. /bin/tap.sh

group() {
	printf 'uncore_sum_cha/event=%s,umask=1/\n' "$@" | paste -sd,
}

labctl flow cha 0x0135 1000000000 even >/dev/null
result=$(perf stat -v -a -e "{$(group 0x35 2 3 4)},{$(group 5 6 7 8)}" sleep 1 2>&1 |
	grep -E -m 1 '0x35,umask=1/:( [0-9]+){3}$')
tap_note "$result"

# Each box counts one a nanosecond. -v gives the scaled count and both times; the usual share is rounded.
check "the scaled count is within 0.2%" awk -v boxes="$(labctl boxes cha die=0 | wc -l)" -v line="$result" '
	BEGIN {
		split(line, field)
		share = field[4] / field[3]
		error = field[2] / field[3] / boxes - 1
		print "error", error
		exit !(share > 0.45 && share < 0.55 && error > -0.002 && error < 0.002)
	}'
tap_done
