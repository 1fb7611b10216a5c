#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# The root buses of I/O stacks, from Sapphire Rapids on. The expected pairs are those of
# Intel PCM, with the buses that machines/common/devices deals out.
# shellcheck source=selftests/tap.sh
. /selftests/tap.sh
cd /sys/bus/event_source/devices || exit

# map DIE: BOX:BUS for each box that has a bus.
map() {
	grep -s . uncore_iio_*/die"$1" | sed 's/uncore_iio_//; s|/die.:0000||' | sort -n | xargs
}

# after STATEMENT...: the maps of both dies, once the machine has changed so.
after() {
	labctl say restore
	labctl say "$@"
	lab-driver ours
	echo "$(map 0)|$(map 1)"
}

case $LAB_MACHINE in
spr)
	first='0:1e 1:00 2:10 3:1f 4:12 5:20 6:15 7:16 8:21 9:18'
	second='0:9e 1:80 2:90 3:9f 4:92 5:a0 6:95 7:96 8:a1 9:98'
	smaller='1:10 2:12 3:1e 5:18 10:15'
	;;
emr)
	first='0:1e 1:10 2:12 3:15 4:1f 5:20 6:18 7:00 8:16 9:21'
	second='0:9e 1:90 2:92 3:95 4:9f 5:a0 6:98 7:80 8:96 9:a1'
	smaller=
	;;
gnr | srf | cwf)
	first='0:10 1:1f 2:11 3:13 4:16 5:18 6:20 7:1e 8:25 9:21 14:22'
	second='0:90 1:9f 2:91 3:93 4:96 5:98 6:a0 7:9e 8:a5 9:a1 14:a2'
	;;
grr) first='0:02 1:01 2:00' second= ;;
gnrd) first='' second= ;;
esac
check_equal "each box has its own die's root bus" "$first|$second" "$(map 0)|$(map 1)"
check "the machine has I/O stacks" test -e uncore_iio_1

if [ "$second" ]; then
	check_equal "a die without the function has no map" "$first|" \
		"$(after fault pci:09a6 hidden die=1)"
	check_equal "nor has one whose register reads all ones" "|$second" \
		"$(after config pci:09a6 0x1a0 0xffffffff die=0)"
	check_match "a stack that is off has no bus" '^[0-9]+:1[01]\|' \
		"$(after config pci:09a6 0x1a0 0x2 die=0)"
	check_equal "a bus that is no root bus is not believed" 0 \
		"$(after config pci:09a6 0x190 0x14141414 die=0 | grep -c :14)"
fi
if [ "${smaller+set}" ]; then
	check_equal "the smaller die has its own layout, or none" "$smaller|$second" \
		"$(after config pci:325b 0x94 0x40 die=0)"
	check_equal "a die of unknown size has no map" "|$second" \
		"$(after config pci:325b 0x94 0x80 die=0)"
fi
check_equal "nothing broke a rule of the model" 0 "$(labctl tally violations)"
tap_done
