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
result=$(perf stat -a -x ';' -e "{$(group 0x35 2 3 4)},{$(group 5 6 7 8)}" sleep 1 2>&1 | head -n 1)
tap_note "$result"

# Each box counts one a nanosecond. perf gives the scaled count, all dies' running time, and its share.
check "the scaled count is within 0.2%" awk -v boxes="$(labctl boxes cha die=0 | wc -l)" -v line="$result" '
	BEGIN {
		split(line, field, ";")
		error = field[1] * field[5] / 100 / field[4] / boxes - 1
		print "error", error
		exit !(field[5] > 45 && field[5] < 55 && error > -0.002 && error < 0.002)
	}'
tap_done
