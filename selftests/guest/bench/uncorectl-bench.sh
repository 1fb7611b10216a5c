#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# On gnr: the guest instructions of one sample of the LLC miss latency, by uncorectl on
# our driver and by perf stat -I on the in-tree one. Needs a kernel that knows the part.
set -e
# shellcheck disable=SC3040
set -o pipefail

FEW=2 MANY=12
# An occupancy, its inserts and the clock, as raw codes so that any perf takes them.
EVENTS='{uncore_cha/event=0x36,umask=0xc817fe01/,uncore_cha/event=0x35,umask=0xc817fe01/,uncore_cha/event=0x1/}'

ours() {
	uncorectl stat -M llc_miss_latency -I 100 -n "$1" --csv -o /tmp/samples
}

in_tree() {
	perf stat -a --per-socket -x, -I 100 --interval-count "$1" -e "$EVENTS" -o /tmp/samples
}

idle() {
	usleep $(($1 * 100000))
}

# Whether the last run took its samples.
counted() {
	[ "$(grep -c "$1" /tmp/samples)" = $FEW ] || { cat /tmp/samples; exit 1; }
}

# The least of three runs.
instructions() {
	for _ in 1 2 3; do
		labctl reset
		"$@" || exit
		labctl tally instructions
	done | sort -n | sed -n 1p
}

# The difference of two runs leaves out start-up.
per_sample() {
	many=$(instructions "$1" $MANY) && few=$(instructions "$1" $FEW) &&
		echo $(((many - few) / (MANY - FEW)))
}

for traffic in 0xc817fe00000136 0xc817fe00000135 0x1; do
	labctl flow cha $traffic 1000000 >/dev/null
done
lab-driver ours
# What the machine does in the same time by itself belongs to neither.
of_idle=$(per_sample idle)
of_ours=$(per_sample ours)
of_ours=$((of_ours - of_idle))
counted ',total,.*,ok,'
lab-driver in-tree
of_in_tree=$(per_sample in_tree)
of_in_tree=$((of_in_tree - of_idle))
counted ',S1,.*event=0x36.*,100.00'

echo "idle.instructions $of_idle"
echo "uncorectl.instructions $of_ours"
echo "perf.instructions $of_in_tree"
awk -v ours="$of_ours" -v perf="$of_in_tree" 'BEGIN { printf "ratio %.1f\n", perf / ours }'
if [ "$of_ours" -le 0 ] || [ "$of_in_tree" -lt $((10 * of_ours)) ]; then
	echo "MISSED: ratio >= 10"
	exit 1
fi
