#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# status on snbep, through one trouble after another.
# shellcheck source=selftests/guest/lib/uncorectl-lib.sh
. uncorectl-lib.sh

# says NAME PATTERN [COMMAND...]: the output is one line, and ends in the exit status.
says() {
	name=$1 pattern=$2
	shift 2
	[ $# -gt 0 ] || set -- uncorectl status
	check_match "$name" "$pattern" "$({ "$@" 2>&1; echo "exit $?"; } | tr -s ' \n' ' ')"
}

as_user() {
	su user -c "$*"
}

says 'a healthy machine' 'Sandy Bridge-EP.*Driver uncore_pmu.*imc 4 PMUs 8 working.*No problems found. exit 0'
says 'as JSON' '"driver": "uncore_pmu".*"problems": \[\].*"platform": "snbep".* exit 0' \
	uncorectl status --json
says 'holders, with their filters' 'perf\[[0-9]+\] has counter 0 of 16 cbox boxes: config 0x336, filter_opc=0x182' \
	perf stat -a -o /dev/null -e unc_c_tor_occupancy.miss_opcode.sum/filter_opc=0x182/ uncorectl status
says 'a counter that two events of a process share' 'has counter 0 of 8 imc boxes: config 0x304' \
	perf stat -a -o /dev/null -e dram_read,cas_count_read uncorectl status
perf stat -a -e uncore_cbox_0/event=0x35,umask=0x1/ true 2>/dev/null
says 'a refusal' 'Refusals .*uncore_cbox_0 config=0x135 .*filter_opc'
says 'list reads sysfs' 'unc_q_cto_count.sum .*encoding: event=0x138 counters: 0, 1, 2, 3 accepts: match0' \
	uncorectl list cto_count

mkdir -p /etc
echo 'user:x:1000:1000::/:/bin/sh' >>/etc/passwd
says 'a user who may not count' 'Holders \(only root may see\).*Problem You may not count.*Remedy .*perf_event_paranoid=0 exit 1' \
	as_user uncorectl status
says 'stat tells them too' 'not allowed to count.*CAP_PERFMON.* exit 1' as_user uncorectl stat true
echo 0 >/proc/sys/kernel/perf_event_paranoid
says 'the remedy works' 'dram_read_bandwidth .* exit 0' as_user uncorectl stat true

perf stat -a -o /dev/null -e dram_read sh -c 'labctl poke uncore_imc_1 ctl0 0 die=0; sleep 6'
says 'interference' 'imc .* 1 faults.*Interference .*uncore_imc_1 die 0.*Problem Counts were ended.*PCM.* exit 1'

echo 0 | tee /sys/devices/system/cpu/cpu[23]/online >/dev/null
says 'a die without CPUs' 'Problem Die 1 has no CPU online.*chcpu'
says 'leaves no total' 'dram_read_bandwidth [0-9.]+ <not counted> MB' \
	uncorectl stat -M dram_read_bandwidth true
echo 1 | tee /sys/devices/system/cpu/cpu[23]/online >/dev/null

lab-driver none
labctl say fault qpi hidden
lab-driver ours
says 'links that the BIOS hides' 'Missing uncore_qpi_0 on die 0.*Problem qpi: .*Remedy .*BIOS.* exit 1'
lab-driver none
labctl say restore
labctl say fault uncore_imc_2 ones die=1
lab-driver ours
says 'a channel that one socket does not use' 'Missing uncore_imc_2 on die 1: .* exit 0'
says 'leaves the total' 'dram_read_bandwidth( [0-9.]+){3} MB/s exit 0' \
	uncorectl stat -M dram_read_bandwidth true
lab-driver none
labctl say fault uncore_imc_2 stuck die=1
lab-driver ours 2>/dev/null
says 'one that answers wrongly' 'Missing uncore_imc_2 on die 1: .*Problem imc: .*leave_out=uncore_imc_2:die1 exit 1'
says 'has a code' '"code": "(reads_zero|ignores_writes)"' uncorectl status --json
says 'is never part of a total' 'dram_read_bandwidth [0-9.]+ <failed> <failed> MB/s exit 1' \
	uncorectl stat -M dram_read_bandwidth true
lab-driver ours leave_out=uncore_imc_2:die1
says 'until it is left out' 'dram_read_bandwidth( [0-9.]+){3} MB/s exit 0' \
	uncorectl stat -M dram_read_bandwidth true
lab-driver none
labctl say restore

says 'no driver' 'Driver none.*Problem uncore_pmu is not loaded. Remedy Run: modprobe uncore_pmu.* exit 1'
says 'stat points to status' 'see uncorectl status exit 1' uncorectl stat true
says 'list falls back on the catalogue' 'not loaded.* dram_read \[MiB\].* exit 0' uncorectl list dram_read
lab-driver in-tree
says 'the in-tree driver' 'Driver intel_uncore.*Remedy Run: rmmod intel_uncore.* exit 1'
says 'and in use' 'Remedy It is in use' perf stat -a -o /dev/null -e uncore_imc_0/cas_count_read/ uncorectl status

lab-driver none
# The lab has no UEFI, so its variable is put where it would be.
mount -t tmpfs none /sys/firmware
mkdir -p /sys/firmware/efi/efivars
printf '\6\0\0\0\1' >/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c
says 'Secure Boot' 'Secure Boot on'
umount /sys/firmware
mount -t securityfs none /sys/kernel/security 2>/dev/null
echo integrity >/sys/kernel/security/lockdown
says 'lockdown' 'lockdown integrity.*mokutil --import /var/lib/dkms/mok.pub.* exit 1'

tap_done
