#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Harmless oddities of real machines, and the faults next to them, as stock perf shows them.
# A scenario that names no machine is for gnr with two sockets, chas=6 and imcs=3.
# shellcheck source=selftests/guest/lib/faults.sh
. faults.sh

ONES=0xffffffffffffffff
VACANT="word0=$ONES word1=$ONES word2=$ONES"
CHAS=uncore_sum_cha/event=0x70/
IMCS=uncore_sum_imc/event=0x70/

causes() {
	xargs <$STATUS/causes
}

# with PARAMETER: loads the driver again, on the machine as it is.
with() {
	dmesg -c >/dev/null
	lab-driver ours "$@"
}

# total EVENT TARGET [CONFIG]: perf's figure when each box is sent 1000.
total() {
	shown "$1" labctl inject "$2" "${3:-0x70}" 1000 even
}

# by_socket EVENT TARGET CONFIG
by_socket() {
	$PERF stat -a --per-socket -x, -o /tmp/stat -e "$1" labctl inject "$2" "$3" 1000 even >/dev/null
	awk -F, '/^S/ { print $1, $3 }' /tmp/stat | xargs
}

# unused_channel CODE STATEMENT: the statement takes a channel from one die.
unused_channel() {
	reload "$2"
	check_equal "$1: it is listed" "$ABSENT $1" "$(grep imc_ $STATUS/causes)"
	check_equal "$1: the sum and the bare name go on" "$LEFT $LEFT" \
		"$(total "$READS.sum,$READS" imc "$CONFIG")"
}

# For each perf in the guest, as they merge box PMUs in different ways.
each_perf() {
	for PERF in /bin/perf-[0-9]*; do
		"$@"
	done
	PERF=perf
}

sockets_differ() {
	check_equal "${PERF##*/}: a bare name by socket" "$1" "$(by_socket "$READS" imc "$CONFIG")"
	check_equal "${PERF##*/}: a sum by socket" "$1" "$(by_socket "$READS.sum" imc "$CONFIG")"
}

unused_channels() {
	READS=unc_m_cas_count_sch0.rd CONFIG=0xcf05 ABSENT='uncore_imc_0 die0 absent' LEFT=5000
	unused_channel unlisted 'unit uncore_imc_0 die=0 word0=0 word1=0 word2=0'
	unused_channel all_ones 'fault uncore_imc_0 ones die=0'
	each_perf sockets_differ 'S0 2000 S1 3000'
	check_equal "its PMU has the other die alone" '2 die0 none die1 ok' \
		"$(cd $PMUS/uncore_imc_0 && cat cpumask state cause | xargs)"
	check_equal "it has no figure of its own" '1000' "$(total uncore_imc_0/event=0x70/ imc)"
	check_equal "a channel that fails in mid-run stops the total" '<not counted>' \
		"$(shown $IMCS labctl say fault uncore_imc_1 ones die=0)"

	reload 'fault imc ones die=0'
	check_equal "a socket may have no memory" '3000 3000' \
		"$(total "$READS.sum,$READS" imc $CONFIG)"
	reload 'fault uncore_imc_1 ones' 'fault uncore_imc_2 ones'
	check "the only channel in use keeps its number" test -e $PMUS/uncore_imc_0
	reload 'fault uncore_imc_1 zero die=1'
	check "a channel that answers wrongly stops the total" refuses uncore_sum_imc 'die 1, box 1'
	check_equal "and has its code" 'die1 reads_zero' "$(cat $PMUS/uncore_sum_imc/cause)"
}

# For snbep.
hidden_channels() {
	READS=unc_m_cas_count.rd CONFIG=0x304 ABSENT='uncore_imc_0 die0 absent' LEFT=7000
	unused_channel hidden 'fault uncore_imc_0 hidden die=0'
	each_perf sockets_differ 'S0 3000 S1 4000'
}

# For snbep with numa=off.
unknown_die() {
	for die in 0 1; do
		reload "fault pci:3ce0 hidden die=$die"
		check "channels that may be die $die's are not taken for unused" \
			refuses uncore_sum_imc 'which die'
	done
}

unused_io() {
	reload 'fault uncore_upi_1 ones' 'fault uncore_iio_0 zero die=1' 'fault uncore_irp_1 gp die=0' \
		'fault uncore_cxlcm_0 ones die=1'
	check_equal "links, stacks and ports that are not in use" '2000 3000 3000 3000' "$(
		for type in upi iio irp cxlcm; do total uncore_sum_$type/event=0x70/ $type; done | xargs)"
	check_no_match "are no fault" broken "$(causes)"
	check_equal "nor worth a line in the log" 1 "$(logged | wc -l)"
}

odd_tables() {
	reload "unit uncore_pciex8_1 die=0 $VACANT"
	check_equal "a table's last entry may be vacant" 'uncore_pciex8_1 die0 absent unlisted' \
		"$(causes)"
	check "and totals go on" counts $IMCS imc 0x70

	reload "unit uncore_cha_5 $VACANT"
	check "a CHA that the CPU has and no table lists stops the total" \
		refuses uncore_sum_cha 'leaves it out'
	reload 'header truncate=0 table=1'
	check "so does a blank table, if CHAs are missing with it" refuses uncore_sum_imc 'header'
	reload 'header truncate=0 table=3 die=1'
	check "or if another die has that table" refuses uncore_sum_iio 'other dies have'
}

leaving_out() {
	reload 'fault uncore_imc_1 zero die=1' 'fault uncore_cha_2 ones' 'fault upi stuck'
	with leave_out=uncore_imc_1:die1,CHA_2 leave_out=upi
	check_equal "broken boxes can be left out" '5000 10000 10000' \
		"$(total $IMCS imc) $(total $CHAS cha) $(total unc_cha_clockticks cha 0x01)"
	check_match "they are listed" 'uncore_imc_1 die1 absent left_out' "$(causes)"
	check_equal "a type that is left out has no PMU" 0 "$(nr_pmus 'uncore*_upi*')"
	check_equal "the setting reads back" uncore_imc_1:die1,cha_2,upi \
		"$(cat $STATUS/../parameters/leave_out)"

	reload
	labctl poke uncore_imc_1 ctl0 0x71 die=1
	with leave_out=imc_1:die1,imc_11
	check_equal "a box that is left out is not touched" '5000 0x71' \
		"$(total $IMCS imc) $(labctl peek uncore_imc_1 ctl0 die=1)"
	check_match "a name that fits nothing is logged" "has a box 'imc_11'" "$(logged)"

	reload 'header truncate=0 table=1 die=1'
	with leave_out=unlisted:die1
	check_equal "so can the boxes of a lost table" '5000 10000' \
		"$(total $IMCS imc) $(total $CHAS cha)"
	check_match "which is listed" '^all die1 absent left_out' "$(causes)"

	for text in imc_1:1 imc_1:die :die1 'imc*' "$(seq -s '' 60)" "$(seq -s , 65)"; do
		check_fails "leave_out=$(echo "$text" | cut -c-12) is refused" 'Invalid argument' \
			with "leave_out=$text"
		check_match "with a reason" '^not loading: leave_out takes' "$(logged)"
	done
}

# For any machine with a global control.
left_frozen() {
	lab-driver none
	labctl freeze global
	reload
	check "a freeze from before the load is lifted" counts $IMCS imc 0x70
	labctl freeze global
	check "and so is one from between two runs" counts $IMCS imc 0x70
	perf stat -a -o /dev/null -e uncore_sum_pcu/event=0x70/ sleep 10 &
	sleep 1
	labctl freeze global
	sleep 1
	check "also while another type of box is open" counts $IMCS imc 0x70
	wait
	check "nothing is written astray" no_violation
}

dormant_ubox() {
	reload 'fault ubox dormant'
	check "a UBox that waits for the global control counts" \
		counts uncore_ubox/event=0x70/ ubox 0x70
}

# For machines with CHAs that have tid_en.
blind_bits() {
	tid=uncore_sum_cha/event=0x70,tid_en=1,filter_tid=5/
	for reads in 0 1; do
		reload "blind cha control=0x840000 filter=0xc box=0x1 reads=$reads" \
			"blind imc control=0x4000 from=2 fixed=0x400000 reads=$reads"
		check "control bits that read $reads are not verified" \
			counts uncore_sum_cha/event=0x70,edge=1/ cha 0x40070
		check "nor such filter bits" counts $tid cha 0x70 attr0=5
		check "nor a fixed counter's" counts uncore_sum_imc/event=0xff/ imc 0xff
		check_equal "nor those of later counters" '0 0 6000 0' "$(total "{$(
			printf 'uncore_sum_imc/event=%s/,' 0x71 0x72 0x73,umask=0x40 0x74 | sed 's/,$//')}" \
			imc 0x4073)"
	done

	check_equal "the other bits are" '<not counted>' \
		"$(shown $CHAS labctl poke uncore_cha_1 ctl0 0x71 die=0)"
	check_match "and the fault gives both values" 'uncore_cha_1 die 0: .*0x70.*0x840071' \
		"$(cat $STATUS/faults)"
	check_equal "the filter's too" '<not counted>' \
		"$(shown $tid labctl poke uncore_cha_2 filter0 6 die=0)"
	check_match "with both values" 'uncore_cha_2 die 0: .*0x5.*0xe' "$(cat $STATUS/faults)"

	reload 'blind cha reserved=0x800000'
	check "a box counts although it reserves a bit of its formats" counts $CHAS cha 0x70
	check_equal "and is still verified" '<not counted>' \
		"$(shown $CHAS labctl poke uncore_cha_1 ctl0 0x40070 die=0)"

	reload 'blind imc control=0xffffffff from=3'
	check "a box counts although one counter cannot be programmed" counts $IMCS imc 0x70
	check_match "which is logged" 'imc box 0: only 3 general counters' "$(logged)"
}

# For hsx and bdx.
written_twice() {
	lab-driver none
	labctl say erratum double-write strict
	labctl insmod /lab/modules/uncore_pmu.ko
	check_silent "boxes pass their test although a code holds only if repeated" cat $STATUS/causes
	check "they count" counts uncore_sum_cbox/event=0x70/ cbox 0x70
	check "in PCI too" counts $IMCS imc 0x70
}

# For icx with chas=4.
last_cha() {
	reload 'fault uncore_cha_3 ones'
	check_equal "the CHA count is read on each socket" \
		'uncore_cha_3 die0 broken all_ones uncore_cha_3 die1 broken all_ones' "$(causes)"
}

# For spr with links=2, and either spacing of the controls.
m3upi_counters() {
	check_equal "each counter of an M3UPI counts its own event" '4 8 12 16' "$(shown \
		"{$(printf 'uncore_sum_m3upi/event=%s/,' 0x71 0x72 0x73 0x74 | sed 's/,$//')}" sh -c \
		"for i in 1 2 3 4; do labctl inject m3upi 0x7\$i \$i even; done")"
	check "nothing is written astray" no_violation
}

# For spr with m2hbms=6, whatever type the table lists them as.
hbm_m2m() {
	both='labctl inject m2m 0x70 1000 even; labctl inject m2hbm 0x70 1 even'

	check_equal "M2M and M2HBM have a total each" '8000 12' \
		"$(shown uncore_sum_m2m/event=0x70/,uncore_sum_m2hbm/event=0x70/ sh -c "$both")"
	check_equal "perf does not merge their PMUs" 8000 "$(shown uncore_m2m/event=0x70/ sh -c "$both")"
	check_equal "a published name counts" 12000 "$(total unc_m2hbm_clockticks.sum m2hbm 0x01)"
	check_equal "they are not taken for channels" 0 "$(nr_pmus 'uncore_hbm*')"
	check_no_match "places that are not fitted are not listed" m2hbm "$(causes)"
}

# For gnr with numa=off, gpus=3 and config_base=0x3080000000.
bus_order() {
	check_silent "a GPU's tables and a high configuration space take nothing away" \
		cat $STATUS/causes
	check "memory counts on its own die" counts $IMCS imc 0x70
	check "and so do links" counts uncore_sum_upi/event=0x70/ upi 0x70
	check_match "the guess is logged" 'order of the buses' "$(logged)"
}

run_scenarios "$@"
