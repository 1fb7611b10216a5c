#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# A stream of every kind of sample gives exactly the right counts in perf stat.
# shellcheck source=selftests/tap.sh
. /selftests/tap.sh

PMU=/sys/bus/event_source/devices/ibs_nb

check "loads" labctl insmod /lab/modules/ibs_nb.ko
events=$(cd $PMU/events && printf 'ibs_nb/%s/,' *)
# perf 5.10 starts the command before it enables the events.
perf stat -a -A -x, -o /tmp/stat -e "${events%,}" \
	sh -c 'usleep 100000; ibs_stream 500000 0 3' >/tmp/stream
tap_result $? "the stream is played to its end"

# Every listed event is compared, so one too many or too few shows as well.
counted=$(awk -F, '/^CPU[03]/ { split($4, name, "/"); print $1 "," $2 "," name[2] }' /tmp/stat)
check_equal "each event of the family has its exact count" \
	"$(sort /tmp/stream)" "$(echo "$counted" | sort)"
check_equal "other CPUs count nothing" 0 "$(awk -F, '/^CPU[12]/ { print $2 }' /tmp/stat | sort -u)"
check_equal "nothing is scaled" 100.00 "$(awk -F, '/^CPU/ { print $6 }' /tmp/stat | sort -u)"
check "unloads" rmmod ibs_nb
tap_done
