#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Groups of sums over many boxes take long to swap. That must neither add to a count nor take from it.
# shellcheck source=selftests/tap.sh
. /bin/tap.sh

# group CODE...
group() {
	printf 'uncore_sum_cha/event=%s,umask=1/\n' "$@" | paste -sd,
}

# scales_right NAME EVENTS: each box counts event 0x35 once a nanosecond.
# -v gives the scaled count and both times; the usual share is rounded.
scales_right() {
	perf stat -v -a -e "$2" sleep 1 2>&1 | grep -E 'sum_cha/event=0x35,umask=1/:( [0-9]+){3}$' >counts
	# shellcheck disable=SC2016
	check "$1: within 0.1%" awk -v boxes="$(labctl boxes cha die=0 | wc -l)" '
		{
			error = $2 / $3 / boxes - 1
			print "share", $4 / $3, "error", error
			wrong += $4 / $3 > 0.9 || error < -0.001 || error > 0.001
		}
		END { exit wrong || !NR }' counts
}

cd /tmp || exit
labctl flow cha 0x0135 1000000000 even >/dev/null
first="{$(group 0x35 2 3 4)}"
scales_right 'two full groups' "$first,{$(group 5 6 7 8)}"
# shellcheck disable=SC2016
check 'each runs for half of the time' awk '
	{ wrong += $4 / $3 <= 0.45 || $4 / $3 >= 0.55 }
	END { exit wrong || !NR }' counts
scales_right 'an event that both groups have' "$first,{$(group 0x35 6 7 8)}"
scales_right 'an event that two of three groups have' \
	"$first,{$(group 0x35 6 7 8)},{$(group 9 10 11 12)}"
scales_right 'a quick start and a slow stop' "$first,{$(group 2 3 4 5)},{$(group 6 7 8 9)}"
scales_right 'a small group among large ones' "{$(group 2 3 4 5)},{$(group 6 7 8 9)},$(group 0x35)"
scales_right 'a sum that box events displace' "$first,uncore_cha_1/event=5,umask=1/"
tap_done
