#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Traffic lands on its own die, whatever the machine's shape. Each die has two CPUs.
# shellcheck source=selftests/guest/lib/faults.sh
. faults.sh

# on_each_die [PACKET]: one type of box in each space that the machine uses.
on_each_die() {
	types=$(labctl boxes | awk '$2 ~ /^(cha|cbox|imc|b2cmi|upi)$/ && !seen[$5]++ { print $2 }')
	[ "$types" ] || tap_result 1 "the machine has a box to count on"
	for type in $types; do
		check "$type counts on its own die" counts "uncore_sum_$type/event=0x70/" "$type" 0x70 "$@"
	done
	check "nothing is written astray" no_violation
}

every_die() {
	check_equal "each die has one CPU in the mask" \
		"$(labctl boxes imc | cut -d' ' -f4 | uniq | xargs | tr ' ' ,)" \
		"$(cat $PMUS/uncore_imc_0/cpumask)"
	on_each_die
}

two_dies() {
	every_die
	perf stat -a --per-socket -x, -o /tmp/stat -e uncore_sum_cha/event=0x70/ \
		labctl inject cha 0x70 1000 by=die >/tmp/sent
	check_equal "a socket is the sum of its dies" \
		"$(awk 'NR % 2 { first = $2; next } { print first + $2 }' /tmp/sent)" \
		"$(awk -F, '/^S/ { print $3 }' /tmp/stat)"

	# A clock that stands still makes the look for a freeze verify the UBox, which is in MSRs.
	labctl say clock all 0
	check_equal "reading a PCI box from the package's other die ends no event" 0 \
		"$(shown uncore_ubox/event=0x70/ -C 0 cost -p 2 -w 2 imc 0x70)"
}

# For nr_cpus=2.
first_die_only() {
	check_equal "a die without CPUs is skipped" 0 "$(cat $PMUS/uncore_imc_0/cpumask)"
	on_each_die die=0
}

# For maxcpus=2.
late_die() {
	first_die_only
	echo 1 >$CPUS/cpu2/online
	every_die
	if [ -e $PMUS/uncore_iio_1/die0 ] || [ "$LAB_MACHINE" = skx ]; then
		check "it has its map" grep : $PMUS/uncore_iio_1/die1
	fi
}

# For maxcpus=2, on a machine whose channels are PCI functions.
late_box() {
	reload 'fault uncore_imc_1 hidden die=0'
	echo 1 >$CPUS/cpu2/online
	check_equal "a box that only a late die shows gets a PMU" 2 "$(cat $PMUS/uncore_imc_1/cpumask)"
	check_equal "so that perf does not leave it out" 7000 \
		"$(shown uncore_imc/event=0x70/ labctl inject imc 0x70 1000 even)"
}

hotplug() {
	events=uncore_imc/event=0x70/,uncore_sum_imc/event=0x70/
	burst='labctl inject imc 0x70 1000'
	sent=$($burst)
	shown $events -I 4000 sh -c "$burst; sleep 3; echo 0 >$CPUS/cpu2/online; sleep 3; $burst" >/dev/null
	check_equal "intervals go on when the serving CPU leaves" "$sent $sent $sent $sent" \
		"$(awk -F, '/,/ { print $2 }' /tmp/stat | xargs)"
	check_equal "the mask follows" 0,3 "$(cat $PMUS/uncore_sum_imc/cpumask)"
	check_equal "when the last CPU leaves, there is no figure" '<not counted> <not counted>' \
		"$(shown $events sh -c "$burst; echo 0 >$CPUS/cpu3/online")"
	check_match "the log says why" 'die 1: the CPU that served it went away' "$(logged)"
	check_equal "and so does the state" 'die0 ok die1 offline' "$(xargs <$PMUS/uncore_imc_0/state)"
	first_die_only
	echo 1 | tee $CPUS/cpu2/online $CPUS/cpu3/online >/dev/null
	every_die
}

# perf would scale the count up for the time of the sleep.
counts_across_sleep() {
	shown=$(shown uncore_sum_imc/event=0x70/ --no-scale sh -c \
		"labctl inject imc 0x70 1000; echo $1 >/sys/power/state; sleep 0.1; labctl inject imc 0x70 7")
	cat /tmp/stat /tmp/sent
	[ "$shown" = "$(awk '{ sum += $1 } END { print sum }' /tmp/sent)" ] && ! grep ',100\.00,' /tmp/stat
}

# The kernel's test mode goes down to the last step before sleep, and back.
suspend() {
	echo 0 >/sys/module/suspend/parameters/pm_test_delay
	echo platform >/sys/power/pm_test
	check "an event that is open across a sleep keeps its count" counts_across_sleep freeze
	check_equal "a pinned one has no figure" '<not counted>' \
		"$(shown dram_read:D sh -c 'echo freeze >/sys/power/state')"
	check_match "and the journal says why" 'the machine was suspended' "$(cat $STATUS/faults)"
	on_each_die

	echo core >/sys/power/pm_test
	check_equal "nor has any, if the sleep takes all CPUs of a die down" '<not counted>' \
		"$(shown dram_read sh -c 'echo mem >/sys/power/state')"
	every_die
}

# For isolcpus=2 or nohz_full=2.
isolated() {
	check_equal "an isolated CPU does not serve" 0,3 "$(cat $PMUS/uncore_imc_0/cpumask)"
	echo +cpuset >/sys/fs/cgroup/cgroup.subtree_control
	mkdir /sys/fs/cgroup/pod
	echo 0-1 >/sys/fs/cgroup/pod/cpuset.cpus
	echo $$ >/sys/fs/cgroup/pod/cgroup.procs
	on_each_die
	shown uncore_sum_imc/event=0x70/ -I 1000 sh -c 'sleep 1; labctl reset; sleep 12; labctl tally' >/dev/null
	check_match "no register is read there" '^cpu_accesses [1-9][0-9]* [0-9]+ 0 [1-9]' "$(cat /tmp/sent)"
	check_match "and no IPI goes there" '^cpu_ipis [0-9]+ [0-9]+ 0 [1-9]' "$(cat /tmp/sent)"

	echo 0 >$CPUS/cpu3/online
	check_equal "it serves when it is the last" 0,2 "$(cat $PMUS/uncore_imc_0/cpumask)"
	check_equal "and hands running events back" "$(labctl inject imc 0x70 1000)" \
		"$(shown uncore_sum_imc/event=0x70/ sh -c \
			"echo 1 >$CPUS/cpu3/online; labctl inject imc 0x70 1000")"
	check_equal "to the CPU that returns" 0,3 "$(cat $PMUS/uncore_imc_0/cpumask)"
}

run_scenarios "$@"
