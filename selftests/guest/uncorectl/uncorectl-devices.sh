#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# uncorectl-devices.sh BOX FIRST-BUS SECOND-BUS SECOND-PART: from Ice Lake on, traffic on two parts
# of that I/O stack of socket 1 goes to the two drives behind it, and to no other device.
# shellcheck source=selftests/guest/lib/uncorectl-lib.sh
. uncorectl-lib.sh

# writes BOX PART MB/S
writes() {
	flow "uncore_iio_$1" $((7 << 48 | 1 << $2 << 36 | 0x183)) $(($3 * 250000)) die=1
}

writes "$1" 0 100
writes "$1" "$4" 300
writes "$1" 1 50
uncorectl stat --csv --per-device -M pcie_in_bandwidth -- sleep 1 >out.csv
expect out.csv pcie_in_bandwidth "0000:$2:00.0 144d:a80a" 100 2
expect out.csv pcie_in_bandwidth "0000:$3:00.0 144d:a80a" 300 2
expect out.csv pcie_in_bandwidth "S1-stack$1" 50 2
check_equal 'all else is idle' "0000:$2:00.0 144d:a80a 0000:$3:00.0 144d:a80a S1-stack$1 S1 total" \
	"$(awk -F, 'NR > 1 && $4 != 0 { print $2 }' out.csv | xargs)"
tap_done
