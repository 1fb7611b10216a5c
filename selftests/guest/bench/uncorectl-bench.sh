#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# On gnr: the guest instructions of one sample of the LLC miss latency, and of the default metrics,
# by uncorectl on our driver and by perf stat -I on the in-tree one. Needs a kernel that knows the part.
# shellcheck disable=SC2317
set -e
# shellcheck disable=SC3040
set -o pipefail
# shellcheck source=selftests/guest/lib/measure.sh
. measure.sh

FEW=2 MANY=12

# group PMU TERMS...: raw codes, so that any perf takes them.
group() {
	pmu=$1
	shift
	echo "{$(printf "uncore_$pmu/%s/\n" "$@" | paste -sd,)}"
}

LLC_EVENTS=$(group cha event=0x36,umask=0xc817fe01 event=0x35,umask=0xc817fe01 event=0x1)
# Like uncorectl, perf reads the clock on one CHA only.
DEFAULT_EVENTS=$(group imc event=0x5,umask=0xcf event=0x6,umask=0xcf event=0x5,umask=0xf0 event=0x6,umask=0xf0)
DEFAULT_EVENTS=$DEFAULT_EVENTS,$(group cha event=0x35,umask=0xc001fe01 event=0x50,umask=0x1 event=0x50,umask=0x2)
DEFAULT_EVENTS=$DEFAULT_EVENTS,uncore_cha_0/event=0x1/,uncore_upi/event=0x2,umask=0xf/
DEFAULT_EVENTS=$DEFAULT_EVENTS,$(group iio event=0x83,umask=0x1,ch_mask=0xff,fc_mask=0x7 \
	event=0x83,umask=0x4,ch_mask=0xff,fc_mask=0x7)

ours() {
	uncorectl stat -M "$metrics" -I 100 -n "$1" --csv -o /tmp/samples
}

in_tree() {
	perf stat -a --per-socket -x, -I 100 --interval-count "$1" -e "$events" -o /tmp/samples
}

idle() {
	usleep $(($1 * 100000))
}

# Whether the last run took its samples.
counted() {
	[ "$(grep -c "$1" /tmp/samples)" = $FEW ] || { cat /tmp/samples; exit 1; }
}

for traffic in 0xc817fe00000136 0xc817fe00000135 0xc001fe00000135 0x150 0x250 0x1; do
	labctl flow cha $traffic 1000000 >/dev/null
done
for traffic in imc:0xcf05 imc:0xcf06 imc:0xf005 imc:0xf006 upi:0xf02 iio:0x7001000000183 iio:0x7001000000483; do
	labctl flow "${traffic%:*}" "${traffic#*:}" 1000000 >/dev/null
done
lab-driver ours
# What the machine does in the same time by itself belongs to neither.
of_idle=$(per_sample idle)
echo "idle.instructions $of_idle"
status=0

# compare NAME METRICS EVENTS LAST-METRIC LAST-EVENT
compare() {
	metrics=$2 events=$3
	lab-driver ours
	of_ours=$(per_sample ours)
	of_ours=$((of_ours - of_idle))
	counted ",total,$4,.*,ok,"
	lab-driver in-tree
	of_in_tree=$(per_sample in_tree)
	of_in_tree=$((of_in_tree - of_idle))
	counted ",S1,.*$5.*,100.00"

	echo "$1.uncorectl.instructions $of_ours"
	echo "$1.perf.instructions $of_in_tree"
	awk -v name="$1" -v ours="$of_ours" -v perf="$of_in_tree" \
		'BEGIN { printf "%s.ratio %.1f\n", name, perf / ours }'
	if [ "$of_ours" -le 0 ] || [ "$of_in_tree" -lt $((10 * of_ours)) ]; then
		echo "MISSED: $1.ratio >= 10"
		status=1
	fi
}

compare llc llc_miss_latency "$LLC_EVENTS" llc_miss_latency event=0x36
compare default default "$DEFAULT_EVENTS" remote_share event=0x83,umask=0x4
exit $status
