#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# On gnr: the guest instructions of one sample of DRAM reads and writes on both sockets, by uncorectl
# record on our driver and by perf stat -I 1 on the in-tree one. Needs a kernel that knows the part.
set -e
# shellcheck disable=SC3040
set -o pipefail
# shellcheck source=selftests/guest/lib/measure.sh
. measure.sh

FEW=200 MANY=600 TARGET=15
# Raw codes, so that any perf takes them.
EVENTS=$(printf 'uncore_imc/event=%s/\n' 0x5,umask=0xcf 0x6,umask=0xcf 0x5,umask=0xf0 0x6,umask=0xf0 | paste -sd,)

ours() {
	uncorectl record -I 1 -n "$1" -o /tmp/samples 2>/tmp/said
}

in_tree() {
	perf stat -a --per-socket -x, -I 1 --interval-count "$1" -e "{$EVENTS}" -o /tmp/samples
}

for traffic in 0xcf05 0xcf06 0xf005 0xf006; do
	labctl flow imc $traffic 1000000 >/dev/null
done
lab-driver ours
of_ours=$(per_sample ours)
grep -q " $FEW samples, [0-4] with gaps" /tmp/said || { cat /tmp/said; exit 1; }
echo "record.uncorectl.instructions $of_ours"

# perf's samples are so dear that fewer will do.
FEW=10 MANY=60
lab-driver in-tree
of_in_tree=$(per_sample in_tree)
[ "$(grep -c ',S1,.*event=0x6,umask=0xf0.*,100.00' /tmp/samples)" = $FEW ] || { cat /tmp/samples; exit 1; }
echo "record.perf.instructions $of_in_tree"

awk -v ours="$of_ours" -v perf="$of_in_tree" 'BEGIN { printf "record.ratio %.1f\n", perf / ours }'
if [ "$of_ours" -le 0 ] || [ "$of_in_tree" -lt $((TARGET * of_ours)) ]; then
	echo "MISSED: record.ratio >= $TARGET"
	exit 1
fi
