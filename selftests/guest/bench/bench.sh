#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# bench.sh large|small|mixes|long|startup
# Does each job under the in-tree driver and under ours, and prints the costs side by side.
# A job that fails, a missing figure or a missed target fails the script.
set -eu
# shellcheck disable=SC3040
set -o pipefail
# shellcheck source=selftests/guest/lib/measure.sh
. measure.sh

DEVICES=/sys/bus/event_source/devices
# The accesses that a sample may spend on looking for other tools.
CHECKS=6
# The accesses that 10 minutes may spend on looking for a freeze: 3 in every 5 seconds.
LOOKS=360
# An event on a box PMU misses the goal of 1 (see cost.rst). This keeps the gap from growing.
BOX_RATIO=0.88
results=$(mktemp -d)
status=0

# job NAME ARGUMENT...: see cost.c.
job() {
	name=$1
	shift
	cost "$@" | sed "s/^/$name./"
}

# In KiB. The perf core's per-CPU data is in neither figure.
kernel_memory() {
	sleep 2
	awk '/^(Slab|VmallocUsed):/ { sum += $2 } END { print sum }' /proc/meminfo
}

load() {
	lab-driver none
	before=$(kernel_memory)
	labctl reset
	lab-driver "$1"
	labctl tally | awk '
		$1 == "instructions" { print "load.instructions", $2 }
		$1 == "reads" || $1 == "writes" { accesses += $2 }
		END { print "load.accesses", accesses }'
	echo "load.KiB $(($(kernel_memory) - before))"
}

# Counts the timers whose function lies in either driver.
timers() {
	grep -Ec '\[(uncore_pmu|intel_uncore)\]' /proc/timer_list || true
}

# events CODE COUNT: that many distinct encodings.
events() {
	seq 1 "$2" | awk -v code="$1" '{ printf "0x%02x%s ", $1, code }'
}

# shellcheck disable=SC2046,SC2086
large() {
	cha='0x0135 0x0235 0x0334 0x0137'
	far=$(cut -d, -f2 $DEVICES/uncore_cha_0/cpumask)
	job box cha $cha
	job sum -s cha $cha
	job near -s -p 1 cha $cha
	job far -s -g -c "$far" cha $cha
	job box_group -g cha $cha
	job sum_group -s -g cha $cha
	job multiplexed -s -w 100 cha $cha 0x0150
	job fifty -s -w 100 cha $(events 35 50)
	job mmio imc 0xcf05 0xcf06 0xf005 0xf006
	job mmio_sum -s imc 0xcf05 0xcf06 0xf005 0xf006
	job pci b2cmi 0x0124 0x0224 0x0125 0x0225
	job pci_sum -s b2cmi 0x0124 0x0224 0x0125 0x0225

	echo "timers.idle $(timers)"
	cost -s -w 500 cha 0x0135 >/dev/null &
	first=$!
	cost -s -w 500 -c "$far" cha 0x0135 >/dev/null &
	usleep 400000
	# Events cannot count without a timer, so a zero means that none was recognised.
	timers | sed '/^0$/d; s/^/timers.counting /'
	wait "$first"
	wait $!
}

# shellcheck disable=SC2086
small() {
	imc='0x0304 0x0c04 0x0001 0x0102'
	cbox='0x0835 0x0435 0x011b 0x011c'
	job box cbox $cbox
	job sum -s cbox $cbox
	job pci imc $imc
	job pci_sum -s imc $imc
	job multiplexed -w 1000 imc $imc 0x0202
}

# The machine's cache, memory and link types, with two events that any of their counters takes.
common_types() {
	for type in cha cbox imc upi qpi; do
		[ ! "$(labctl boxes "$type" 2>/dev/null)" ] || echo "$type"
	done | grep .
}

mixes() {
	types=$(common_types)
	for type in $types; do
		job "$type.one" "$type" 0x70
		job "$type.three" "$type" 0x70 0x71 0x72
		job "$type.sums" -s "$type" 0x70 0x71 0x72
		job "$type.group" -g "$type" 0x70 0x71 0x72
		job "$type.multiplexed" -w 100 "$type" 0x70 0x71 0x72 0x73 0x74 0x75 0x76
	done
}

# shellcheck disable=SC2086
long() {
	types=$(common_types)
	for type in $types; do
		for kind in sums boxes; do
			option=-s
			[ $kind = sums ] || option=
			job "$type.$kind.fast" $option -w 10 -n 10 "$type" 0x70 0x71 0x72
			job "$type.$kind.second" $option -w 1000 -n 60 "$type" 0x70 0x71 0x72
			job "$type.$kind.monitor" $option -w 15000 -n 40 "$type" 0x70 0x71 0x72
			job "$type.$kind.unread" $option -w 600000 "$type" 0x70 0x71 0x72
		done
	done
}

perf_versions() {
	find /opt -maxdepth 1 -name 'perf-*' | sed 's/.*perf-//' | sort | grep .
}

startup() {
	versions=$(perf_versions)
	for version in $versions; do
		perf=perf-$version
		echo "$version.software $(least_instructions "$perf" stat -e task-clock true)"
		echo "$version.box $(least_instructions \
			"$perf" stat -a -e uncore_imc_0/clockticks/ true)"
		echo "$version.bare $(least_instructions "$perf" stat -a -e clockticks true)"
	done
}

# row TITLE KEY [least RATIO | most COST]: the ratio is the in-tree driver's cost divided by ours.
# A job that costs nothing has not run, so only a row with a "most" target may hold a zero.
row() {
	awk -v title="$1" -v key="$2" -v kind="${3:-}" -v limit="${4:-}" '
		function is_figure(text) {
			return text ~ /^[0-9]+$/ && (text > 0 || kind == "most")
		}
		$1 == key { value[FILENAME ~ /ours$/] = $2 }
		END {
			ratio = value[1] ? sprintf("%.2f", value[0] / value[1]) : "-"
			if (!is_figure(value[0]) || !is_figure(value[1]))
				verdict = "MISSING"
			else if (kind == "least")
				verdict = (value[0] >= limit * value[1] ? "met" : "MISSED") ": ratio >= " limit
			else if (kind == "most")
				verdict = (value[1] <= limit ? "met" : "MISSED") ": ours <= " limit
			printf "%-58s %11s %11s %7s  %s\n", title, value[0], value[1], ratio, verdict
			exit verdict ~ /^MISS/
		}' "$results/in-tree" "$results/ours" || status=1
}

# rows TITLE KEY
rows() {
	row "$1: accesses" "$2.accesses"
	row "$1: instructions" "$2.instructions"
}

report_large() {
	row "Box PMUs, 120 CHAs x 4: accesses" box.all.accesses least 2.5
	row "Box PMUs, 120 CHAs x 4: instructions" box.all.instructions least 1
	row "The same totals by .sum: instructions" sum.all.instructions least 20
	row "The same totals by .sum: accesses" sum.all.accesses least 2.5
	row "The same totals by .sum: descriptors" sum.all.descriptors
	row "One sample: instructions" sum.sample.instructions least 20
	row "One sample: register reads" sum.sample.reads most $((480 + CHECKS))
	row "One sample, from the package's other CPU: IPIs" near.sample.ipis most 0
	row "One sample of a group, from the other package: IPIs" far.sample.ipis most 1
	row "Multiplexing 5 on 4 by .sum, 0.1 s: accesses" multiplexed.wait.accesses least 4
	row "Timers, idle" timers.idle most 0
	row "Timers, counting on both dies" timers.counting most 2
	row "Memory, KiB" load.KiB most 4096
	rows "A group on each box PMU" box_group.all
	rows "A group by .sum" sum_group.all
	rows "50 events by .sum, 0.1 s" fifty.all
	rows "12 MMIO boxes x 4" mmio.all
	rows "12 MMIO boxes x 4 by .sum" mmio_sum.all
	rows "12 PCI boxes x 4" pci.all
	rows "12 PCI boxes x 4 by .sum" pci_sum.all
	rows "Module load" load
	rows "Interrupts off, box PMU" box.irq_off
	rows "Interrupts off, sum of 12" mmio_sum.irq_off
	rows "Interrupts off, sum of 120" sum.irq_off
	rows "Interrupts off, group of 4 sums of 120" sum_group.irq_off
}

report_small() {
	row "Multiplexing 5 on 4, 4 IMCs, 1 s: accesses" multiplexed.wait.accesses least 4
	rows "8 CBoxes x 4" box.all
	rows "8 CBoxes x 4 by .sum" sum.all
	rows "4 PCI IMCs x 4" pci.all
	rows "4 PCI IMCs x 4 by .sum" pci_sum.all
	rows "Module load" load
	row "Memory, KiB" load.KiB
}

report_mixes() {
	for type in $types; do
		row "$type: 1 event: accesses" "$type.one.all.accesses" least 1.05
		row "$type: 1 event: instructions" "$type.one.all.instructions" least $BOX_RATIO
		row "$type: 3 events: accesses" "$type.three.all.accesses" least 1.5
		row "$type: 3 events: instructions" "$type.three.all.instructions" least $BOX_RATIO
		rows "$type: 3 sums" "$type.sums.all"
		row "$type: a group of 3: accesses" "$type.group.all.accesses" least 1
		row "$type: a group of 3: instructions" "$type.group.all.instructions" least $BOX_RATIO
		rows "$type: 7 events multiplexed, 0.1 s" "$type.multiplexed.all"
	done
	rows "Module load" load
	row "Memory, KiB" load.KiB
}

figure() {
	awk -v key="$2" '$1 == key { print $2 }' "$results/$1"
}

# long_row TITLE KEY PERCENT: the ratio's target, in percent. The looks for a freeze cost the same
# for any number of boxes, so types with few boxes get them on top.
long_row() {
	case $type in
	cha | cbox) looks=0 ;;
	*) looks=$LOOKS ;;
	esac
	row "$1" "$2" most $(($(figure in-tree "$2") * 100 / $3 + looks))
}

# The floor is one read of each counter for each sample.
report_long() {
	for type in $types; do
		for kind in sums boxes; do
			key=$type.$kind title="$type, 3 events as $kind"
			floor=$(figure in-tree "$key.fast.sample.accesses")
			row "$title, one sample: accesses" "$key.fast.sample.accesses" \
				most $((floor + CHECKS))
			long_row "$title, read each second: accesses" "$key.second.all.accesses" 80
			long_row "$title, read each 15 s: accesses" "$key.monitor.all.accesses" 60
			long_row "$title, unread for 10 min: accesses" "$key.unread.all.accesses" 100
			row "$title, read each second: instructions" "$key.second.all.instructions"
			row "$title, read each 15 s: instructions" "$key.monitor.all.instructions"
			row "$title, unread for 10 min: instructions" "$key.unread.all.instructions"
		done
	done
}

report_startup() {
	for version in $versions; do
		# perf 6.1 reads every event file whenever it starts.
		[ "$version" = 6.1 ] && least=0.5 || least=0.834
		row "perf $version stat, a software event: instructions" "$version.software" least "$least"
		row "perf $version stat, a box's event: instructions" "$version.box" least "$least"
		row "perf $version stat, a bare name: instructions" "$version.bare" least "$least"
	done
}

for driver in in-tree ours; do
	{
		load $driver
		"$1"
	} >"$results/$driver"
done
printf '\n%-58s %11s %11s %7s  %s\n' "Emulated $LAB_MACHINE, Linux $LAB_KERNEL" in-tree ours ratio target
"report_$1"
[ $status = 0 ]
