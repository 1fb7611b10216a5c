#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Where the traffic goes, on a gnr with 12 channels and 2 links, through both drivers.
# shellcheck source=selftests/guest/lib/uncorectl-lib.sh
. uncorectl-lib.sh

# Each channel reads 64 MB/s on either subchannel, and one writes. DDR5-6400 peaks at 51.2 GB/s.
flow imc 0xcf05 1000000
flow imc 0xcf06 1000000
flow uncore_imc_7 0xf006 400000000 die=1
flow imc 0x101 1600000000
# The boxes in front of the channels get other rates, to show which ones counted.
flow b2cmi 0x100000424 5000000
flow uncore_upi_1 0xf02 900000000 die=0
flow upi 0x1 2000000000
flow cha 0x1 2000000000
flow cha 0xc8f3ff00000435 4000000 exact
flow cha 0xc8f3fe00000435 1000000 exact
flow cha 0xcc43ff00000435 1000000 exact
flow cha 0xcc43fe00000435 900000 exact
flow cxlcm 0x1041 1000000
# pcie STACK PART UMASK MB/S DIE
pcie() {
	flow "uncore_iio_$1" $((7 << 48 | 1 << $2 << 36 | $3 << 8 | 0x83)) $(($4 * 250000)) "die=$5"
}
pcie 3 0 1 100 0
pcie 3 4 4 300 0
pcie 3 6 1 50 0
pcie 2 0 1 700 1

count() {
	uncorectl stat --csv "$@" -- sleep 1 >out.csv
}

for driver in intel_uncore uncore_pmu; do
	if [ $driver = uncore_pmu ]; then lab-driver ours; else lab-driver in-tree; fi
	tap_note "$driver"
	count
	check_equal 'the output names the driver' "$driver" "$(cell dram_read_bandwidth S0 8 <out.csv)"
	expect out.csv dram_read_bandwidth total 3072
	expect out.csv uncore_frequency total 2
	check_no_match 'no CXL memory is shown where there is none' cxl "$(cat out.csv)"

	count --per-channel
	expect out.csv dram_write_bandwidth S1-ch7 25600
	expect out.csv dram_write_bandwidth S0-ch7 0
	expect out.csv dram_read_bandwidth S0-ch11 128
	expect out.csv dram_read_bandwidth S1 1536
	count --per-channel -M dram_utilisation
	expect out.csv dram_utilisation S1-ch7 50.25 0.5

	count --per-link
	expect out.csv link_out_bandwidth S0-link1 6400
	expect out.csv link_out_bandwidth S1-link1 0
	expect out.csv link_utilisation S0-link1 18

	count -M ddio
	expect out.csv ddio_read_hit_rate total 75
	expect out.csv ddio_write_hit_rate total 10

	count -M dram
	check_equal 'other DRAM metrics leave the bandwidth its counters' ok \
		"$(cell dram_read_bandwidth total 6 <out.csv)"
	expect out.csv dram_read_bandwidth S0 3840

	count -e 'dram_read,uncore_imc_7/event=6,umask=0xf0/' -e unc_upi_clockticks.sum
	expect out.csv dram_read total 2930 2
	expect out.csv unc_upi_clockticks.sum S0 4000000000 2
	check_match 'a raw event keeps its spelling' '^,S1,"uncore_imc_7/event=6,umask=0xf0/",40[0-9]{7},' \
		"$(cat out.csv)"
done

mkdir -p drive/nvme/nvme0
mount --bind drive /sys/bus/pci/devices/0000:14:00.0/
count --per-device
expect out.csv pcie_in_bandwidth '0000:14:00.0 nvme0' 100 1
expect out.csv pcie_out_bandwidth '0000:14:00.0 nvme0' 0
expect out.csv pcie_out_bandwidth '0000:15:00.0 144d:a80a' 300 1
expect out.csv pcie_in_bandwidth S0-stack3 50 1
expect out.csv pcie_in_bandwidth total 850 1
check_equal 'a device with a stack of its own is not multiplexed' ok \
	"$(cell pcie_in_bandwidth '0000:92:00.0 15b3:101d' 6 <out.csv)"
check_match 'Prometheus gets a label for each place' \
	'^uncore_channel_dram_write_bandwidth\{socket="1",.*channel="7".*\} 25[56]' \
	"$(uncorectl stat --per-channel --prometheus - sleep 0.2)"
check_match 'a metric without channels says so' 'link_out_bandwidth is not counted by channel' \
	"$(uncorectl stat --per-channel -M link_out_bandwidth true 2>&1)"
check_fails 'a misspelt event' 'did you mean dram_read' uncorectl stat -e dram_raed true
check_fails 'a box that is not there' 'has no box 12' uncorectl stat -e uncore_imc_12/cas_count_read/ true

screen=$(top_screen c)
check_no_match 'the channels fit a screen of 80x24' 'arrows show more' "$screen"
check_match "a bar is a share of the channel's peak" '^ channel 7 12[78]... \[ \] 257[23].... \[#{5} \]' "$screen"
check_match 'the history outlasts the unfolding' '^ history _{2,} _{2,}' "$screen"
check_match 'subchannels unfold' '^ channel 7.1 6[34]... \[ \] 256[56].... \[#{10}\]' "$(top_screen s)"
screen=$(top_screen d)
check_no_match 'the devices fit too' 'arrows show more' "$screen"
check_match 'and are named' '^ 0000:14:00.0 nvme0 (99|10[01])\...\*' "$screen"
check_match 'in full' '^ 0000:92:00.0 15b3:101d (699|70[01])' "$screen"
check_match 'a second key press folds a view' '^ remote share' "$(top_screen d d)"
umount /sys/bus/pci/devices/0000:14:00.0/

echo 0x050210 >class
mount --bind class /sys/bus/pci/devices/0000:15:00.0/class
count
expect out.csv cxl_read_bandwidth S0 384
check_match 'top shows CXL memory too' '^CXL memory MB/s 38[34]' "$(top_screen)"
tap_done
