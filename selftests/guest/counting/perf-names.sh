#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# perf-names.sh ROUNDS: stock perf counts a seeded sample of events by name, one of
# each type in a round. Encodings are from Intel's files, or for Westmere from sysfs.
# shellcheck source=selftests/tap.sh
. tap.sh
cd /sys/bus/event_source/devices || exit

published=/root/expected/published
if [ "$LAB_MACHINE" = wsm ]; then
	published=/tmp/published
	(cd uncore/events && grep -x 'event=[^,]*,umask=[^,]*' -- *) |
		sed 's/:event=/ uncore /; s/,umask=/ /; s/$/ 0 0 0 0 0 0/' >$published
fi
if [ ! -s $published ]; then
	skip "perf counts events by name" "PERFMON= gives no event file for $LAB_MACHINE"
	tap_done
	exit
fi
case $LAB_MACHINE in
skx | clx*) classes_at=44 ;;
*) classes_at=48 ;;
esac

for round in $(seq "$1"); do
	events='' workload=''
	awk -v seed="${SEED:-1}$round" 'BEGIN { srand(seed) }
		rand() * ++seen[$2] < 1 { pick[$2] = $0 }
		END { for (unit in pick) print pick[unit] }' $published >/tmp/sample
	while read -r name _ code umask umask_ext ext_sel ports classes filter threshold; do
		set -- uncore_sum*/events/"$name.sum"
		# Passed over: boxes that are not here, and events that need more than a name.
		if [ ! -e "$1" ] || grep -q '?' "$1" || [ "${name%_counter0_*}" != "$name" ]; then
			continue
		fi
		type=${1%%/*} upper=$((ports << 36 | classes << classes_at))
		config=$((code | umask << 8 | ext_sel << 21 | (upper ? upper : umask_ext << 32)))
		config=$((config | threshold << 24))
		type=${type#uncore_sum_}
		events=$events${events:+,}$name.sum
		workload="$workload labctl inject ${type%_sum} $(printf %u $config) \
			$((1000 + ${#events})) exact attr0=$((filter << 32));"
	done </tmp/sample
	sent=$(perf stat -a -x ';' -o /tmp/out -e "$events" sh -c "$workload" | xargs)
	check_equal "perf counts $events" "${sent:-something}" \
		"$(grep ';' /tmp/out | cut -d ';' -f 1 | xargs)"
done
tap_done
