#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# The file of stat --prometheus never passes for fresher than it is.
# shellcheck source=selftests/guest/lib/uncorectl-lib.sh
. uncorectl-lib.sh

mkdir small
mount -t tmpfs -o size=64k none small
to_file='uncorectl stat -M dram_read_bandwidth --prometheus small/uncore.prom'
$to_file -I 1000 2>log &
sleep 1.5
check 'a file has the time of its sample' near "$(date +%s)" \
	"$(sed -n 's/^uncore_sample_timestamp_seconds //p' small/uncore.prom)" 0.0000002
dd if=/dev/zero of=small/fill bs=4k 2>/dev/null
sleep 1
check_equal 'on a full disk, the stale file goes' small/fill "$(echo small/*)"
rm small/fill
sleep 1
check 'and a fresh one comes when there is room' grep -q ^uncore_system small/uncore.prom
check_match 'the cause is told' 'No space left' "$(cat log)"
kill -HUP $!
wait $!
check_equal 'the file goes when the program ends' '0 small/*' "$? $(echo small/*)"
$to_file -I 100 -n 2
check 'but the result of a counted run stays' rm small/uncore.prom
$to_file -- true
check "and so does a command's" rm small/uncore.prom
tap_done
