#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Wrong discovery tables, and the faults that were reported of single parts.
# A scenario that names no machine is for grr with two sockets.
# shellcheck source=selftests/guest/lib/faults.sh
. faults.sh

CHAS=uncore_sum_cha/event=0x70/
IMCS=uncore_sum_imc/event=0x70/

# address_of BOX DIE
address_of() {
	labctl boxes "$1" die="$2" | cut -d' ' -f6
}

# bad_entry BOX REASON FIELD...: the box's entry on die 1 gets those fields.
bad_entry() {
	box=$1 reason=$2
	shift 2
	reload "unit uncore_$box die=1 $*"
	check "$box with $*" spoils_only "${box%_*}" "$reason"
}

spoils_only() {
	grep -E "^uncore_$1.* die1 broken: .*$2" $STATUS/missing || ! cat $STATUS/missing || return
	no_violation &&
		[ "$(shown "uncore_sum_$1/event=0x70/" -C0 true)" = 0 ] &&
		no_figure "uncore_$1/event=0x70/" && no_figure "uncore_sum_$1/event=0x70/"
}

wild_addresses() {
	bad_entry cha_2 'outside the uncore MSRs' address=0x1b
	bad_entry imc_1 'cannot be mapped' address=0x200000
	bad_entry imc_1 'outside device memory' address=0xfee00000
	bad_entry b2cmi 'cannot hold it' address=0xf8040 ctl=0x30 ctr=8
	reload "unit uncore_imc_1 die=1 address=$(address_of uncore_imc_1 0)"
	check "a box that two dies list is not counted twice" refuses uncore_sum_imc 'two boxes'
}

absurd_entries() {
	bad_entry cha_2 'outside the uncore MSRs' address=0x3ffc
	bad_entry cha_2 'registers fault' address=0x2f00
	bad_entry cha_2 'two boxes' address=0x2010
	bad_entry cha_2 'two boxes' id=1
	bad_entry cha_2 'number of counters' counters=0
	bad_entry cha_2 'number of counters' counters=255
	bad_entry cha_2 'width' width=0
	bad_entry cha_2 'width' width=200
	bad_entry cha_2 'overlap' ctl=8
	bad_entry imc_1 'access type' access=3
	bad_entry imc_1 'cannot be mapped' address=0xb00f8040
	bad_entry imc_1 'cannot be mapped' address=0xff00000000000
	bad_entry imc_1 'outside device memory' address=0xfffffffffffffff0
	bad_entry imc_1 'misaligned' address=$(($(address_of uncore_imc_1 1) + 1))
	bad_entry b2cmi 'own registers' address=$(($(address_of uncore_b2cmi 1) + 0x10))
}

failed_mapping() {
	reload 'unit uncore_imc_0 address=0x200000 die=1'
	check "a box that cannot be mapped says so" refuses uncore_imc_0 'die 1, box 0: .*mapped'
	check "memory traffic has no figure" no_figure dram_read
	check "the other channel counts" counts uncore_imc_1/event=0x70/ uncore_imc_1 0x70
	check "and so do the caches" counts $CHAS cha 0x70
}

# bad_table REASON STATEMENT
bad_table() {
	reload "$2"
	check "$2" is_distrusted "$1"
}

is_distrusted() {
	grep -E "die1 broken: .*$1" $STATUS/missing || ! cat $STATUS/missing || return
	no_violation && no_figure $CHAS && no_figure uncore_cha/event=0x70/
}

short_tables() {
	bad_table 'cut short' 'header truncate=8'
	bad_table 'longer than its header' 'header units=7'
	check "a box that such a table lists counts" counts uncore_cha_1/event=0x70/ uncore_cha_1 0x70
	bad_table 'leaves it out' 'unit uncore_cha_5 word0=0 word1=0 die=1'
	check "the other types count" counts $IMCS imc 0x70
}

absurd_headers() {
	bad_table 'absurd header' 'header stride=0 die=1'
	bad_table 'absurd header' 'header units=0 die=1'
	bad_table 'absurd header' 'header truncate=0 die=1'
	bad_table 'cut short' 'header stride=255 units=1023 die=1'
	bad_table 'cut short' 'header truncate=8 die=1'
	bad_table 'fewer of these' 'header stride=8 die=1'
	check "channels that are lost along with CHAs are not taken for unused" no_figure dram_read
	bad_table 'no discovery table' 'fault pci:09a7 hidden die=1'

	reload 'header units=1023' 'header address=0x1b'
	check "vacant entries and a wild global control do no harm" counts $CHAS cha 0x70
	check "and nothing is written astray" no_violation

	change_machine 'header truncate=0'
	check_fails "with no table at all it does not load" 'No such device' lab-driver ours
	check_match "and the log says why" '^not loading: .*absurd header' "$(logged)"
}

# For spr with links=3.
mislisted_links() {
	reload 'unit uncore_upi_2 word0=0 word1=0' 'unit uncore_upi_1 address=0x80018318'
	check_equal "there are three links" 3 "$(nr_pmus 'uncore_upi_*')"
	check_match "the correction is logged" 'finding some boxes by PCI id' "$(logged)"
	for link in uncore_upi_0 uncore_upi_1 uncore_upi_2; do
		check_equal "$link counts on four counters" '2 4 6 8' "$(shown \
			"{$link/event=0x71/,$link/event=0x72/,$link/event=0x73/,$link/event=0x74/}" sh -c \
			"for i in 1 2 3 4; do labctl inject $link 0x7\$i \$i even; done")"
	done
	check "nothing is written astray" no_violation
}

# For spr with listed_chas=60, and for emr.
cha_count() {
	check_equal "each CHA has a PMU" "$(labctl boxes cha die=0 | wc -l)" "$(nr_pmus 'uncore_cha_*')"
	check "and they count" counts $CHAS cha 0x70
}

# For spr.
inbound_scale() {
	check_equal "32,768 inbound counts are a MiB" 1.00 \
		"$(shown uncore_iio_free_running_0/bw_in_port0/ -C0 \
			labctl inject uncore_iio_free_running_0 0x20ff 32768 even)"
	check_equal "every scale is a number" number "$(cat $PMUS/uncore_*/events/*.scale |
		sed -E 's/^[0-9]+(\.[0-9]+)?(e-?[0-9]+)?$/number/' | sort -u)"
}

# control_for BOX EVENT
control_for() {
	shown "$2" labctl registers "$1" die=0 >/dev/null
	awk '$3 ~ /^ctl/ && $4 != "0x0" { print $4 }' /tmp/sent
}

# For spr.
wide_umask() {
	check_equal "every bit of a wide umask reaches the control" 0x10c0008100000135 \
		"$(control_for uncore_cha_0 unc_cha_tor_inserts.ia_hit_cxl_acc_local.sum)"
}

# For emr.
port_mask() {
	event=unc_iio_comp_buf_inserts.cmpd.part0.sum
	check_equal "a port's event has its masks and no more" 0x70010000004c2 \
		"$(control_for uncore_iio_0 $event)"
	check_equal "and counts that port alone" 10 "$(shown $event sh -c '
		labctl inject uncore_iio_0 0x70010000004c2 5 even
		labctl inject uncore_iio_0 0x70020000004c2 7 even')"
}

# For gnr.
many_chas() {
	events=$(seq 112 131 | sed 's|.*|uncore_sum_cha/event=&/|' | xargs | tr ' ' ,)
	perf stat -a --per-socket -x, -o /tmp/stat -e "$events" sleep 0.1
	check_equal "20 events on 240 CHAs are 40 totals" 40 "$(grep -c '^S[01],1,0,' /tmp/stat)"
	check "a name gives each socket's total" counts unc_cha_clockticks.sum cha 0x01
}

# For skx, whose last stack has no bus, and for icx, whose stacks are out of order.
stack_map() {
	case $LAB_MACHINE in
	skx) expected='0:00 1:01 2:02 3:03 4:04' ;;
	icx) expected='0:01 1:02 2:03 3:04 4:05 5:00' ;;
	esac
	check_equal "each root bus leads to its box" "$expected" \
		"$(cd $PMUS && grep . uncore_iio_?/die0 | sed 's/uncore_iio_//; s|/die0:0000||' | xargs)"
	box=$(cd $PMUS && grep -l 0000:83 uncore_iio_?/die1)
	check_equal "and that box counts on that socket" '0 1000' "$(
		perf stat -a --per-socket -x, -e "${box%/*}/event=0x70/" labctl inject \
			"uncore_iio_$([ "$LAB_MACHINE" = skx ] && echo 3 || echo 2)" 0x70 1000 even die=1 \
			2>&1 >/dev/null | cut -d, -f3 | xargs)"
}

run_scenarios "$@"
