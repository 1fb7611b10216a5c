#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Tables from several sources, as Diamond Rapids has them. The scenarios are for dmr with
# cbos=2 and imcs=4: two sockets, each of two dies that share four memory channels.
# shellcheck source=selftests/guest/lib/faults.sh
. faults.sh

IMCS=uncore_sum_imc/event=0x70/
CBOS=uncore_sum_cbo/event=0x70/

# by_socket EVENT TARGET CONFIG [COUNT]: perf's figures when each box is sent that many.
by_socket() {
	perf stat -a --per-socket -x, -o /tmp/stat -e "$1" \
		labctl inject "$2" "$3" "${4:-1000}" even >/dev/null
	awk -F, '/^S/ { print $3 }' /tmp/stat | xargs
}

# four_events PMU TYPE: the figures of a group, whose events are sent 1, 2, 3 and 4 a box.
four_events() {
	shown "{$1/event=0x71/,$1/event=0x72/,$1/event=0x73/,$1/event=0x74/}" sh -c \
		"for i in 1 2 3 4; do labctl inject $2 0x7\$i \$i even; done"
}

totals() {
	check_silent "no box is absent or broken" cat $STATUS/causes
	check_equal "memory counts once a socket" '4.00 4.00' "$(by_socket dram_read imc 0xc104 16384)"
	check_equal "so does a bare name" '4000 4000' "$(by_socket unc_m_cas_count.wr imc 0xc204)"
	check_equal "each die's caches count" '4000 4000' "$(by_socket $CBOS cbo 0x70)"
	check_equal "each counter counts its own event" '8 16 24 32' "$(four_events uncore_sum_cbo cbo)"
	check_equal "the one known hub's free-running counters count once" 4000 \
		"$(shown uncore_iio_free_running/clockticks/ \
			labctl inject iio_free_running 0x40ff 1000 even)"
	check_equal "and have no sum, which would pass for a total" 0 "$(nr_pmus 'uncore_sum_iio*')"
	check_equal "the last counter of each bank is in its place" '1 2 3' "$(shown \
		"$(printf 'uncore_iio_free_running_3/event=0xff,umask=0x%s7/\n' 1 2 3 | paste -sd,)" sh -c \
		"for i in 1 2 3; do labctl inject uncore_iio_free_running_3 0x\${i}7ff \$i even; done")"
	check "the broken types are left alone" no_violation
}

one_hub() {
	check_match "uncorectl lists the free-running counters without a sum" '^uncore_iio_free_running:' \
		"$(uncorectl list uncore_iio_free_running)"
	check_fails "and gives no total of them" 'only a part of a socket' \
		uncorectl stat -e uncore_iio_free_running/clockticks/ true
	check_match "but counts one box" ',S0,.*,1000,,ok,' "$(uncorectl stat --csv \
		-e uncore_iio_free_running_1/clockticks/ labctl inject iio_free_running 0x40ff 1000 even)"
}

wide_controls() {
	check_equal "upper bits of a control count" '1.00 1.00' \
		"$(by_socket pcie_data_in itc 0x10100000013b 32768)"
	check_equal "and select" '0.00 0.00' "$(by_socket pcie_data_in itc 0x20100000013b 32768)"
}

# For wide=0.
narrow_controls() {
	check "upper bits that no control holds are refused" \
		no_figure uncore_sum_itc/event=0x3b,umask=0x1ff001/ 'Invalid argument'
	check_match "with a reason" 'controls have 32 bits' "$(cat $PMUS/uncore_sum_itc/refusal)"
}

frozen() {
	labctl freeze global
	check_equal "a freeze of the hubs is lifted" '4000 4000' "$(by_socket $IMCS imc 0x70)"
	labctl freeze global
	check "and so is one of the dies" counts $CBOS cbo 0x70
	check_equal "a freeze in mid-run is noticed" '<not counted>' \
		"$(shown $CBOS labctl freeze global)"
}

lost_tables() {
	reload 'header truncate=0 table=1 die=2'
	check "a hub's lost table stops the total of memory" refuses uncore_sum_imc 'other dies have'
	check "but not of the caches" counts $CBOS cbo 0x70
	reload 'header truncate=0 table=0 die=1'
	check "a die's lost table stops the total of the caches" refuses uncore_sum_cbo 'table'
	check "but not of memory" counts $IMCS imc 0x70
	reload
}

first_die_offline() {
	lab-driver none
	echo 0 | tee $CPUS/cpu4/online >$CPUS/cpu5/online
	lab-driver ours
	check_equal "a socket's other die takes the hubs" '4000 4000' "$(by_socket $IMCS imc 0x70)"
	echo 1 | tee $CPUS/cpu4/online >$CPUS/cpu5/online
	check_equal "the late die does not count them again" '4000 4000' "$(by_socket $IMCS imc 0x70)"
	check_equal "but adds its caches" '4000 4000' "$(by_socket $CBOS cbo 0x70)"
	reload
}

# For a model that the driver does not know, with generic=1.
unknown_cpu() {
	check_equal "the tables in PCI are found" '4000 4000' \
		"$(by_socket uncore_sum_type_6/event=0x70/ imc 0x70)"
	check_equal "and those behind an MSR" '8 16 24 32' "$(four_events uncore_sum_type_31 cbo)"
	check_equal "the broken types have no PMU" '0 0' \
		"$(nr_pmus 'uncore*_type_19*') $(nr_pmus 'uncore*_type_37*')"
	check "and are left alone" no_violation
}

run_scenarios "$@"
