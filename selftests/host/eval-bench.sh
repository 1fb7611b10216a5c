#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The CPU time of uncorectl eval on this machine, against that which mawk needs to
# split the same file and print a column. Each figure is the least of seven runs.
# shellcheck disable=SC2016
# shellcheck source=selftests/host/common.sh
. "$(dirname "$0")/common.sh"
set -e -o pipefail
make -s uncorectl >/dev/null
PATH=$TOP:$PATH
cd "$work"

TARGET=2
status=0

# log SECONDS SOCKETS FORMAT EVENT...: prints a line for each second, socket and event.
log() {
	mawk -v seconds="$1" -v sockets="$2" -v format="$3" -v events="${*:4}" 'BEGIN {
		nr = split(events, event, " ")
		for (t = 1; t <= seconds; t++) for (s = 0; s < sockets; s++) for (i = 1; i <= nr; i++) {
			mib = event[i] ~ /dram|data|cas/
			printf format "\n", t * 1.001003, s, sprintf(mib ? "%.2f" : "%d", rand() * 9e7),
				mib ? "MiB" : "", event[i], 1001003000 + rand() * 3000
		}
	}'
}

cpu_time() {
	local TIMEFORMAT='%3U %3S'

	for _ in $(seq 7); do
		{ time "$@" >/dev/null; } 2>&1 || exit
	done | mawk '{ print $1 + $2 }' | sort -n | sed -n 1p
}

# compare NAME FILE [OPTION...]
compare() {
	local ours theirs

	theirs=$(cpu_time mawk -F, '{ print $4 }' "$2")
	ours=$(cpu_time uncorectl eval "${@:2}")
	mawk -v name="$1" -v ours="$ours" -v theirs="$theirs" -v target=$TARGET 'BEGIN {
		met = ours > 0 && ours <= target * theirs
		printf "%-44s %6.2f s  mawk %5.2f s  ratio %.1f  %s\n", name, ours, theirs,
			ours / theirs, met ? "met" : "MISSED: ratio <= " target
		exit !met
	}' || status=1
}

csv='%16.9f,S%d,1,%s,%s,%s,%d,100.00,,'
json='{"interval" : %.9f, "socket" : "S%d", "aggregate-number" : 1, "counter-value" : "%s", '
json+='"unit" : "%s", "event" : "%s", "event-runtime" : %d, "pcnt-running" : 100.00, '
json+='"metric-value" : "0.000000", "metric-unit" : "(null)"}'
portable=(dram_{read,write} llc_{misses,lookups} {local,remote}_reads link_data_out pcie_data_in)

log 86400 2 "$csv" "${portable[@]}" >day.csv
compare 'a day of -x, to one metric' day.csv -M dram_read_bandwidth
compare 'a day of -x, to nine metrics' day.csv
compare 'a day of -x, to nine metrics as CSV' day.csv --csv
log 43200 2 "$json" "${portable[@]}" >day.json
compare 'half a day of -j, to nine metrics' day.json
log 7200 8 "$csv" uncore_imc_{0..7}/cas_count_{read,write}/ >boxes.csv
compare 'two hours of 64 channels, to three metrics' boxes.csv -p spr
exit $status
