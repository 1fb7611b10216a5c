#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# uncorectl-neighbour.sh LEAST: each uncore metric of perf that works alone has the same value
# while the exporter runs. At least LEAST metrics must work.
# shellcheck source=selftests/guest/lib/uncorectl-lib.sh
. uncorectl-lib.sh
ip link set lo up

# The metrics whose formulas name an uncore event.
metrics() {
	perf list --details metric 2>/dev/null | awk '
		/^  [a-zA-Z]/ { name = $1 }
		/UNC_[A-Z]/ && !seen[name]++ { print name }'
}

# events METRIC: the type of box and the config of each event that perf opens.
events() {
	perf stat -a -vv -M "$1" true 2>&1 | awk '
		$1 == "type" { type = $3 ~ /^\(uncore_/ ? $3 : ""; gsub(/^\(uncore_|(_[0-9]+)?\)$/, "", type) }
		$1 == "config" && type { print type, $2 }' | sort -u
}

# value METRIC: nothing, unless perf has counted all of its events, and one of a box.
value() {
	perf stat -a -x ';' -M "$1" sleep 1 2>&1 | tee raw | awk -F ';' -v name="$1" '
		/^</ { absent = 1 }
		/UNC_/ { uncore = 1 }
		$NF ~ " " name "$" || $NF == name { value = $(NF - 1) }
		END { if (uncore && !absent && value + 0 > 0) print value }'
}

# same EXPECTED ACTUAL: within 1%, or the last digit that perf prints.
same() {
	awk -v a="$1" -v b="$2" 'BEGIN { off = a > b ? a - b : b - a
		digit = a ~ /\.[0-9][0-9]$/ ? 0.01 : a ~ /\.[0-9]$/ ? 0.1 : 0
		exit !(b != "" && (off <= a / 100 || off <= 1.01 * digit)) }' ||
		{ echo "alone $1, now $2"; cat raw; return 1; }
}

metrics >names
while read -r metric; do
	events "$metric"
done <names | sort -ur >all
rate=200000000
while read -r type config; do
	rate=$((rate + 17000000))
	flow "$type" "$config" $rate
done <all

while read -r metric; do
	alone=$(value "$metric")
	if [ "$alone" ]; then
		echo "$metric $alone" >>values
	else
		tap_note "$metric has no value alone"
	fi
done <names
check "at least $1 metrics work alone" test "$(wc -l <values)" -ge "$1"

uncorectl export 2>log &
exporter=$!
sleep 1
while read -r metric alone; do
	check "$metric is $alone beside the exporter" same "$alone" "$(value "$metric")"
done <values

wget -qO page http://127.0.0.1:9737/metrics
check_match 'the exporter has counted all along' '^uncore_dram_read_bytes_total.* [1-9]' "$(cat page)"
check_silent 'and nothing has failed' cat /sys/module/uncore_pmu/status/faults
kill $exporter
tap_done
