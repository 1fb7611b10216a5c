#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Where the module must not load, and generic=1. Boot with --driver none.
# shellcheck source=selftests/guest/lib/faults.sh
. faults.sh

# stays_out NAME LINE MODULE: loading fails with that line and no other.
stays_out() {
	dmesg -c >/dev/null
	labctl reset
	labctl insmod "/lab/modules/$3.ko" 2>/dev/null
	check_equal "$1: the load fails" 1 $?
	check_match "$1: one line says why" "^[^|]*$2[^|]*\\|\$" "$(logged | tr '\n' '|')"
}

untouched() {
	check_equal "no register is touched" '0 0' "$(labctl tally reads) $(labctl tally writes)"
}

# For a machine with a discovery table, on a kernel that knows it or not.
beside_in_tree() {
	lab-driver in-tree
	stays_out "after intel_uncore" "intel_uncore owns the boxes.*rmmod intel_uncore" uncore_pmu
	untouched
	lab-driver ours
	stays_out "before intel_uncore" "keeping intel_uncore out" intel-uncore
	untouched
	check "after the hand-over, names count" counts unc_m_cas_count_sch0.rd imc 0xcf05
	check "and so does a type without a name" counts uncore_type_19_1/event=0x70/ \
		uncore_type_19_1 0x70
	check "intel_uncore can come back" lab-driver in-tree
}

# For grr on a kernel that has never heard of it.
old_kernel() {
	lab-driver ours
	check "the kernel's own perf counts by name" counts unc_m_cas_count_sch1.rd imc 0xcf06
	check "and on a sum" counts unc_cha_clockticks.sum cha 0x01
}

# For hypervisor=1.
declared_guest() {
	stays_out "a guest" "virtual machine" uncore_pmu
	untouched
}

# For uncore=0: MSRs fault and there are no functions.
bare_guest() {
	stays_out "a guest that hides it" "no box answers" uncore_pmu
	check_equal "there is no PMU" 0 "$(nr_pmus 'uncore*')"
}

# For a machine with its boxes.
dead_registers() {
	for fault in gp zero ones; do
		lab-driver none
		labctl say fault all $fault
		stays_out "every register: $fault" "no box answers" uncore_pmu
	done
	check_equal "there is no PMU" 0 "$(nr_pmus 'uncore*')"
	labctl say restore
}

# For grr with a model number that nobody knows.
unknown_cpu() {
	stays_out "an unknown CPU" "model 0x[0-9a-f]+ is unknown; generic=1" uncore_pmu
	untouched
	lab-driver ours generic=1
	check_equal "generic=1 loads" generic "$(cat $STATUS/platform)"
	check "an MSR box takes raw codes" counts uncore_type_0_3/event=0x70,umask=1/ uncore_cha_3 0x170
	check "so do boxes in memory" counts uncore_sum_type_6/event=0x70/ imc 0x70
	check "and in PCI" counts uncore_sum_type_16/event=0x70/ b2cmi 0x70
	check "nothing is written astray" no_violation
}

run_scenarios "$@"
