#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# perf-clients.sh TEST...: habits of perf and of other clients that the driver must allow for.
# shellcheck source=selftests/tap.sh
. tap.sh

PMUS=/sys/bus/event_source/devices
perfs=$(cd /bin && echo perf-[0-9]*)

# counts PERF WORKLOAD OPTION...: prints each event's count, as a whole number.
counts() {
	perf=$1 workload=$2
	shift 2
	"$perf" stat -x';' -o /tmp/counts "$@" sh -c "$workload" >/dev/null &&
		awk -F';' 'NF > 2 { sub(/\.00$/, "", $1); print $1 }' /tmp/counts | xargs
}

# For Skylake and Cascade Lake, where each die has six channels.
cpu_list() {
	dies=$(labctl boxes uncore_imc_0 | wc -l)
	traffic='labctl inject imc 0x304 16384 even'
	mib=$((6 * dies)) lines=$((6 * dies * 16384))
	for perf in $perfs; do
		check_equal "$perf -a counts each of $dies dies" "$mib $mib $lines" \
			"$(counts "$perf" "$traffic" -a -e dram_read,cas_count_read,unc_m_cas_count.rd.sum)"
		# These ignore per-pkg files.
		case $perf in perf-5.10 | perf-6.1) continue ;; esac
		check_equal "$perf -C counts each die once" "$mib $mib $lines $lines" \
			"$(counts "$perf" "$traffic" -C "$(cat /sys/devices/system/cpu/online)" \
				-e dram_read,cas_count_read,unc_m_cas_count.rd,unc_m_cas_count.rd.sum)"
		check_equal "$perf -C counts only the dies of its CPUs" 6 \
			"$(counts "$perf" "$traffic" -C 2-3 -e dram_read)"
	done
}

# For Haswell and Broadwell, whose three links perf's own files give without the select bit.
select_bit() {
	traffic='labctl inject qpi 0x800 7 even; labctl inject qpi 0x200800 1000 even
		labctl inject qpi 0x201 10 even; labctl inject qpi 0x200201 1 even'
	for perf in $perfs; do
		check_equal "$perf counts an event that lacks its select bit" '6000 6000' \
			"$(counts "$perf" "$traffic" -a \
				-e unc_q_txl_flits_g1.drs_data,unc_q_txl_flits_g1.drs_data.sum)"
		check_equal "$perf counts LIKWID's RxL_FLITS_G0.DATA, which has none" 60 \
			"$(counts "$perf" "$traffic" -a -e uncore_sum_qpi/event=0x1,umask=0x2/)"
	done
}

# For Skylake and Cascade Lake: 3 of 4 demand reads are for local memory.
wrong_half() {
	read=$((0x202 << 41 | 1 << 36))
	for place in "3000000 $((1 << 33))" "1000000 $((1 << 32))"; do
		labctl flow cha 0x2135 "${place% *}" even attr0=$((read | ${place#* })) >/dev/null
	done
	labctl flow cha 0x2135 5000000 even attr0=$((0x200 << 41 | 1 << 36 | 1 << 32)) >/dev/null
	for perf in $perfs; do
		check_match "$perf has the share of local reads" ' (74\.[5-9]|75\.[0-5]) +% ' \
			"$("$perf" stat -a -M numa_reads_addressed_to_local_dram sleep 2 2>&1)"
	done
}

# From Granite Rapids on. Linux's resctrl tests open the event and umask of each such file.
resctrl() {
	traffic='labctl inject uncore_imc_0 0xcf05 49152 even die=0
		labctl inject uncore_imc_0 0xcf06 32768 even die=0'
	set --
	for file in "$PMUS"/uncore_imc_0/events/cas_count_read*; do
		case ${file##*/} in *.*) continue ;; esac
		set -- "$@" -e "uncore_imc_0/$(tr , '\n' <"$file" | grep -E '^(event|umask)=' |
			paste -sd,)/"
	done
	for perf in $perfs; do
		check_equal "with $perf, the files of a channel add up to its reads" 81920 \
			$(($(counts "$perf" "$traffic" -a "$@" | tr ' ' +)))
		check_equal "$perf has both subchannels in cas_count_read" '5 5' \
			"$(counts "$perf" "$traffic" -a -e uncore_imc_0/cas_count_read/,cas_count_read)"
	done
}

for test; do
	$test
done
tap_done
