#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Linux has no event file for Diamond Rapids, so EVENTS= must take Intel's. The events
# here are made up, but have its layout, its units and the fields that they fill.
# shellcheck source=selftests/host/common.sh
. "$(dirname "$0")/common.sh"

mkdir -p "$work"/sysfs-events/catalogue "$work/DMR/events"
cp -r sysfs-events/{corrections.json,aliases} "$work/sysfs-events/"
cp -r sysfs-events/catalogue/dmr "$work/sysfs-events/catalogue/"

events=$(while read -r name unit code umask extension counters; do
	printf '{"Unit": "%s", "EventCode": "%s", "UMask": "%s", "UMaskExt": "%s", ' \
		"$unit" "$code" "$umask" "$extension"
	printf '"EventName": "%s", "Counter": "%s", "ELLC": "0", "Filter": "na", ' "$name" "$counters"
	echo '"ExtSel": "0", "Deprecated": "0", "FILTER_VALUE": "0", "CounterType": "PGMABLE"}'
done <<'END' | paste -sd,
UNC_M_CAS_COUNT.RD IMC 0x04 0xC1 0x00000000 0,1,2,3,4,5,6,7
UNC_CBO_A CBO 0x36 0x02 0x000ABC00 0
UNC_CXLCM_A CXLCM 0x41 0x20 0x0000000F 4,5,6,7
UNC_HAMVF_A HAMVF 0x1A 0x11 0x3FFFFFFF 0,1,2,3
UNC_ITC_A ITC 0x70 0x01 0x00001FF0 0,1,2,3
UNC_OTC_A OTC 0x70 0x00 0x00004010 0,1,2,3
UNC_SCA_A SCA 0x70 0x04 0x00030003 0,1,2,3
UNC_UBR_A UBR 0x70 0x0F 0x00C00000 0,1,2,3
UNC_ULA_A ULA 0x70 0xFD 0x0030007F 0,1,2,3
END
)
echo "{\"Header\": {\"Version\": \"1.00\"}, \"Events\": [$events]}" \
	>"$work/DMR/events/diamondrapids_uncore.json"

build/sysfs-events/generate --list --events "$work/DMR/events" "$work/sysfs-events/catalogue" \
	>"$work/list" 2>"$work/log"
check_match "the file's name tells the platform" '^dmr: [0-9]+ events from' "$(<"$work/log")"

while read -r name expected; do
	check_equal "$name" "$expected" \
		"$(awk -v name="$name" '$3 == name { print $2, $4, $5 }' "$work/list")"
done <<'END'
dram_read imc event=0x4,umask=0xc1 0xff
unc_cbo_a cbo event=0x36,umask=0xabc0002 0x1
unc_cxlcm_a cxlcm event=0x41,umask=0x20,port_en=0xf 0xf0
unc_hamvf_a hamvf event=0x1a,umask=0x3fffffff11 0xf
unc_itc_a itc event=0x70,umask=0x1ff001 0xf
unc_otc_a otc event=0x70,umask=0x401000 0xf
unc_sca_a sca event=0x70,umask=0x3000304 0xf
unc_ubr_a ubr event=0x70,umask=0xc000000f 0xf
unc_ula_a ula event=0x70,umask=0x30007ffd 0xf
END
tap_done
