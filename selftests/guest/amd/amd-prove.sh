#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Proves the model of AMD's counters with the kernel's own driver and perf's own event names.
# shellcheck source=selftests/tap.sh
. /selftests/tap.sh
cd /tmp || exit
pmus=/sys/bus/event_source/devices

# counted EVENTS SCRIPT [OPTION]: the counts on one line, in perf's order.
counted() {
	perf stat -a -x, -o counts "${3:--A}" -e "$1" sh -c "$2" >sent &&
		awk -F, '/^[CS]/ { print /^S/ ? $3 : $2 }' counts | xargs
}

# What each box was sent, in the order of dies and boxes.
sent() {
	cut -d' ' -f3 sent | xargs
}

# every_counter PMU TARGET COUNTERS [OPTION]: a different event code on each.
every_counter() {
	events=$(seq -s, "$3" | sed "s|[0-9][0-9]*|$1/event=&/|g")
	got=$(counted "$events" "for code in \$(seq $3); do
		labctl inject $2 \$code \$((code * 100000)) by=box; done" "$4")
	check_equal "each of $3 counters of $1 counts its own box" \
		"$(sent | tr ' ' '\n' | sort -n | xargs)" "$(echo "$got" | tr ' ' '\n' | sort -n | xargs)"
	check "$1 counted something" test "$got"
	perf stat -a -x, -o counts -e "$events,$1/event=0x7f/" sleep 0.1
	check "$1 has no more counters" grep -Eq ',[0-9]{2}\.[0-9]{2},' counts
}

# by_name EVENT TARGET CONFIG OTHER: perf's event counts packets of CONFIG, and not of OTHER.
by_name() {
	got=$(counted "$1" "labctl inject $2 $3 5000 by=die; labctl inject $2 $4 77 >/dev/null" \
		--per-socket)
	check_equal "$1 counts $3 alone" "$(cut -d' ' -f2 sent | xargs)" "$got"
}

check_equal "each complex has an L3" 0-3 "$(cat $pmus/amd_l3/cpumask)"
check_equal "each socket has a fabric" 0,2 "$(cat $pmus/amd_df/cpumask)"
every_counter amd_l3 l3 6
got=$(counted amd_l3/event=1/ 'labctl inject l3 1 1000 by=box')
check_equal "each CPU reads its own complex" "$(sent)" "$got"

case $LAB_MACHINE in
zen2 | zen3)
	every_counter amd_df df 4
	by_name l3_comb_clstr_state.request_miss l3 0x106 0x206
	by_name dram_channel_data_controller_5 df 0x100003847 0x3847
	by_name remote_outbound_data_controller_1 df 0x800000207 0x207
	check "there are no UMC counters" test ! -e $pmus/amd_umc_0
	;;
*)
	every_counter amd_df df 16
	by_name l3_lookup_state.l3_miss l3 0x104 0x204
	if [ "$LAB_MACHINE" = zen4 ]; then
		by_name remote_processor_read_data_beats_cs4 df 0x10b00fe1f 0x10700fe1f
	else
		by_name local_socket_outbound_data_beats_link_0 df 0xd0f003e5f 0xd0f003f5f
	fi
	check_equal "each UMC is a PMU on its own socket" "0 2" \
		"$(cat $pmus/amd_umc_11/cpumask $pmus/amd_umc_12/cpumask | xargs)"
	every_counter amd_umc_23 'uncore_umc_11 die=1' 4
	got=$(counted "$(seq -s, 0 23 | sed 's|[0-9][0-9]*|amd_umc_&/event=0xa/|g')" \
		'labctl inject umc 0x10a 1000 by=box')
	check_equal "each UMC counts its own box" "$(sent)" "$got"
	check_equal "a UMC counts reads, writes, or both" "30 4 34" "$(counted \
		amd_umc_3/event=0xa,rdwrmask=1/,amd_umc_3/event=0xa,rdwrmask=2/,amd_umc_3/event=0xa/ \
		'labctl inject umc 0x10a 30 even; labctl inject umc 0x20a 4 even')"
	;;
esac
check_equal "the driver broke no rule of the model" 0 "$(labctl tally violations)"
tap_done
