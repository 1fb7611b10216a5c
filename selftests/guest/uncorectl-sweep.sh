#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# uncorectl-sweep.sh [INTEL-FILE COUNT PERF-FILE COUNT]
# Each shipped metric against stock perf's counts of its events, put through eval. Then each
# uncore metric of Intel's two files, against perf stat -M where perf has it.
# shellcheck source=selftests/guest/uncorectl-lib.sh
. uncorectl-lib.sh

platform=$(cat /sys/module/uncore_pmu/status/platform)
cat >holders <<'END'
cd /sys/bus/event_source/devices
for turn in 1 2 3 4; do
	grep -H '^die0' uncore*_0/holders uncore*[a-z]/holders
	usleep 4000
done 2>/dev/null >/tmp/held
END

# Gives each event of a metric a steady rate of its own.
feed() {
	uncorectl stat "$@" -o /dev/null -- sh holders 2>/dev/null
	sed 's|\(_0\)*/holders.* config=| |; s/^uncore_//; s/ config[12]=/ /g; s/ pid.*//' held |
		sort -u | grep -vxFf flowing >new
	while read -r type config filter mask; do
		echo "$type $config $filter $mask" >>flowing
		flow "$type" "$config" $((1000000 + 370000 * $(wc -l <flowing))) exact \
			attr0="$filter" attr1="$mask"
	done <new
}
echo none >flowing

# The value for the whole machine, if there is one and it is not 0.
total() {
	uncorectl "$@" 2>/dev/null | awk -F, '$2 == "total" && $4 != 0 { print $4 }'
}

# "NAME EVENT..." for each metric that this machine can count.
countable() {
	uncorectl list --json "$@" metrics | grep -v '"lacks"' |
		sed 's/.*"name":"\([^"]*\)".*"events":\[\(.*\)\].*/\1 \2/; s/","/ /g; s/"//g'
}

# As an event of a sum PMU.
for_perf() {
	case $1 in
	uncore_0/*) echo 'uncore_sum/clockticks.sum,nth_box=1/' ;;
	unc_*/* | dram_*/*) echo "${1%%/*}.sum/${1#*/}" ;;
	unc_* | qmc_* | l3_*) echo "$1.sum" ;;
	*) echo "$1" ;;
	esac
}

countable >shipped
while read -r name events; do
	feed -M "$name"
	list=$(for event in $events; do printf ' -e %s' "$(for_perf "$event")"; done)
	# shellcheck disable=SC2086
	perf stat -a --per-socket -x, -o saved.csv -e duration_time $list sleep 2
	check "$name" near "$(total eval --csv -p "$platform" -M "$name" saved.csv)" \
		"$(total stat --csv -M "$name" sleep 2)" 3
done <shipped

# perf prints its metric with one decimal, which leaves little of a small one.
near_perf() {
	near "$1" "$2" 3 >/dev/null || near "$1" "$(printf %.1f "$2")" 0
}

perf_value() {
	[ -e "perf.$1" ] || perf stat -a -j -M "$1" sleep 2 2>&1 |
		sed -n 's/.*"metric-value" : "*\([0-9.]*\)"*, "metric-unit" : "[^"]*'"$1"'".*/\1/p' >"perf.$1"
	cat "perf.$1"
}

# published FILE COUNT
published() {
	evaluated=0 compared=0
	countable -f "$1" | grep ' .*unc_' >published
	while read -r name events; do
		grep -q "\"MetricName\": \"$name\"" "$1" || continue
		feed -f "$1" -M "$name"
		ours=$(total stat --csv -f "$1" -M "$name" sleep 2)
		[ "$ours" ] && evaluated=$((evaluated + 1)) || tap_note "$name has no value"
		theirs=$(perf_value "$name")
		[ "$theirs" ] || continue
		compared=$((compared + 1))
		check "$name agrees with perf" near_perf "$theirs" "$ours"
	done <published
	check_equal "the uncore metrics of ${1##*/} evaluate" "$2" "$evaluated"
	check "$compared of them were compared with perf" test "$compared" -gt 0
}

while [ $# -ge 2 ]; do
	published "$1" "$2"
	shift 2
done
tap_done
