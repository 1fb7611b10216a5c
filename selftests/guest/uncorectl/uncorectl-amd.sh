#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# uncorectl on the kernel's AMD driver. Packets carry the control values of AMD's events.
# shellcheck source=selftests/guest/lib/uncorectl-lib.sh
. uncorectl-lib.sh

# fabric FIRST-CODE BOXES UMASK RATE [OPTION]: box N gets N + 1 times that rate.
fabric() {
	for box in $(seq 0 $(($2 - 1))); do
		code=$(($1 + 0x40 * box))
		flow df $((code & 0xff | code >> 8 << 32 | ($3 & 0xff) << 8 | $3 >> 8 << 24)) \
			$(($4 * (box + 1))) ${5+"$5"}
	done
}

count() {
	uncorectl stat --csv -o counts.csv "$@" -- sleep 2
}

lacks() {
	check_fails "this part has no $1" "$1" uncorectl stat -M "$1" -- true
}

# Each socket has two L3s. The packets are counted only on all slices, cores and threads.
all=0x0300c00000000000
[ "$LAB_MACHINE" != zen2 ] || all=0xff0f000000000000
flow l3 "${all%????}0104" 1000000 die=0
flow l3 "${all%????}0104" 3000000 die=1
flow l3 "${all%????}0204" 3000000

case $LAB_MACHINE in
zen2 | zen3)
	flow l3 0x90 25000000
	flow l3 0x019a 1000000
	fabric 0x07 8 0x38 1000000 die=0
	fabric 0x07 8 0x38 2000000 die=1
	fabric 0x7c7 4 0x02 1000000
	link=32 links=320
	count
	expect counts.csv dram_bandwidth S0 2304
	expect counts.csv dram_bandwidth total 6912
	check_equal 'four counters are too few for the fabric' multiplexed \
		"$(cell dram_bandwidth S0 6 <counts.csv)"
	count -M llc
	expect counts.csv llc_miss_cycles S1 400
	count -M dram_bandwidth --per-channel
	expect counts.csv dram_bandwidth S1-ch7 1024
	lacks dram_read_bandwidth
	lacks llc_miss_latency
	lacks remote_share
	;;
zen4 | zen5)
	flow l3 0x0303c000000001ac 12000000
	flow l3 0x0303c000000001ad 1000000
	# The UMCs and the fabric see the same reads and writes.
	flow umc 0x10a 26000000
	flow umc 0x20a 6500000
	fabric 0x1f 12 0x7fe 3000000
	fabric 0x1f 12 0xbfe 1000000
	fabric 0x1f 12 0x7ff 1000000
	if [ "$LAB_MACHINE" = zen4 ]; then
		fabric 0xb5f 8 0xf3e 1000000
		link=64 links=2304
	else
		fabric 0xd5f 6 0xf3e 1000000
		fabric 0xd5f 6 0xf3f 2000000
		link=64 links=1344
	fi
	# Before Linux 6.7 there are no UMCs, and the fabric's events are multiplexed.
	count
	expect counts.csv dram_read_bandwidth S1 19968 0.5
	expect counts.csv dram_write_bandwidth total 9984 0.5
	if [ "$LAB_MACHINE" = zen4 ]; then
		expect counts.csv remote_share S0 25
	else
		count -M link_in_bandwidth
		expect counts.csv link_in_bandwidth S1 2688
		lacks remote_share
	fi
	count -M llc,dram_bandwidth
	expect counts.csv dram_bandwidth S1 24960 0.5
	expect counts.csv llc_miss_latency S1 120
	count -M dram_read_bandwidth --per-channel
	if [ -e /sys/bus/event_source/devices/amd_umc_0 ]; then
		expect counts.csv dram_read_bandwidth S1-ch11 1664
		flow umc 0x00 1300000000
		count --per-channel -M per_channel,peak
		expect counts.csv dram_peak_bandwidth S1-ch0 20800
		expect counts.csv dram_utilisation S1-ch0 10
		check_equal 'which needs no multiplexing' ok "$(cell dram_utilisation S1 6 <counts.csv)"
	else
		expect counts.csv dram_read_bandwidth S1-ch11 3072 0.5
	fi
	;;
esac

count -M llc,link_out_bandwidth --per-link 2>/dev/null
expect counts.csv llc_misses_per_second S0 2
expect counts.csv llc_misses_per_second total 8
expect counts.csv llc_miss_rate S1 50
expect counts.csv link_out_bandwidth S1-link2 $((3 * link))
expect counts.csv link_out_bandwidth S0 "$links"
check_equal 'the output names the driver' amd_uncore "$(cell llc_miss_rate S0 8 <counts.csv)"

# The fabric's CPU goes, and its L3 with it.
(sleep 0.7; echo 0 >/sys/devices/system/cpu/cpu2/online) &
uncorectl stat --csv -o counts.csv -M llc_misses_per_second,link_out_bandwidth -I 500 -n 4
expect counts.csv link_out_bandwidth S1 "$links"
expect counts.csv llc_misses_per_second S1 3
echo 1 >/sys/devices/system/cpu/cpu2/online

check_match 'list describes the events' 'last-level cache' "$(uncorectl list lookups)"
check_fails 'status names the driver' '^Driver +amd_uncore, on' uncorectl status
check_fails 'and offers the other' 'Run: modprobe ibs_nb' uncorectl status
echo 3 >/proc/sys/kernel/perf_event_paranoid
check_fails "it knows that Debian's kernel may refuse CAP_PERFMON" 'may not count, though' \
	as-nobody --perfmon uncorectl status
check_match 'top shows the DRAM bandwidth' 'DRAM.* [1-9][0-9]' "$(top_screen)"
ip link set lo up
uncorectl export 2>/dev/null &
sleep 1
check_match 'the exporter has the same series as on Intel' \
	'^uncore_link_out_by_link_bytes_total.socket="1",.*link="2". [1-9]' \
	"$(wget -qO- http://127.0.0.1:9737/metrics)"
kill $!

if [ -e /lab/modules/ibs_nb.ko ]; then
	labctl insmod /lab/modules/ibs_nb.ko
	check 'with both drivers, status is content' uncorectl status
	count
	check_equal 'and stat counts with both' amd_uncore,ibs_nb \
		"$(grep -o 'amd_uncore,ibs_nb' counts.csv | sort -u)"
	expect counts.csv link_out_bandwidth S0 "$links" 0.5
fi

mkdir none
mount --bind none /sys/bus/event_source/devices
check_fails 'where amd_uncore is a module, status asks for it' 'Run: modprobe amd_uncore' \
	uncorectl status
tap_done
