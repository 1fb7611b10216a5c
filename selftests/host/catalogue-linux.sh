#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The catalogue against Linux's source: the in-tree driver's aliases and
# constraints, and the names that perf has built in.
# shellcheck source=selftests/host/common.sh
. "$(dirname "$0")/common.sh"

sysfs-events/import-events --fetch || exit
linux=$CACHE/source/7.3
driver=$linux/arch/x86/events/intel
generate=(build/sysfs-events/generate --list sysfs-events/catalogue)
"${generate[@]}" >"$work/events"
build/selftests/catalogue --codes >"$work/codes"

# The body of one of the in-tree driver's arrays, without white space.
table() {
	sed -n "/^static struct .* $1\[\] = {/,/^};/p" "$driver"/uncore_{snb,snbep}.c | tr -d ' \t'
}

# Prints: name, terms, scale, unit.
in_tree_aliases() {
	table "$1" | sed -E '
		s/^INTEL_UNCORE_FR_EVENT_DESC\((.*),(.*),(.*)\),/\1 event=0xff,umask=\2\n\1.scale \3\n\1.unit MiB/p
		s/^INTEL_UNCORE_EVENT_DESC\(([^,]*),"(.*)"\),/\1 \2/p; d' |
		sed -E 's/0x0([0-9a-f])\b/0x\1/g; s/,umask=0x0$//'
}

# same_aliases TABLE UNIT PLATFORM...
same_aliases() {
	local platform status=0
	# Bit 3 of the umask is not part of "any" on Westmere, by libpfm4 and LIKWID.
	in_tree_aliases "$1" | sed '/^qmc_.*_any /s/0xf$/0x7/' >"$work/theirs"
	for platform in "${@:3}"; do
		awk -v platform="$platform" -v unit="$2" '
			NR == FNR { wanted[$1] = $2; next }
			$1 == platform && $2 == unit && $6 == "common" {
				ours[$3] = $4; ours[$3 ".scale"] = $7; ours[$3 ".unit"] = $8
			}
			END {
				for (name in wanted) {
					seen++
					if (name ~ /scale$/)
						same = (ours[name] / wanted[name] - 1) ^ 2 < 1e-18
					else
						same = ours[name] == wanted[name]
					if (!same) { print platform, name, ours[name], wanted[name]; bad = 1 }
				}
				exit bad || !seen
			}' "$work/theirs" "$work/events" || status=1
	done
	return $status
}

while read -r -a row; do
	check "aliases of ${row[1]} are the in-tree driver's on ${row[*]:2}" same_aliases "${row[@]}"
done <<'END'
nhm_uncore_events uncore nhm wsm
snb_uncore_imc_events imc snb ivb hsw bdw skl icl rkl
icl_uncore_events clock icl rkl tgl adl
tgl_uncore_imc_events imc_free_running tgl adl mtl arl lnl ptl nvl
snbep_uncore_imc_events imc snbep ivt
snbep_uncore_qpi_events qpi snbep
hswep_uncore_imc_events imc hsx bdx bdxde skx clx
skx_uncore_iio_freerunning_events iio_free_running skx clx
snr_uncore_iio_freerunning_events iio_free_running snr icx spr emr gnr srf grr cwf
snr_uncore_imc_events imc snr icx
snr_uncore_imc_freerunning_events imc_free_running snr
icx_uncore_imc_freerunning_events imc_free_running icx
spr_uncore_imc_events imc spr emr
spr_uncore_imc_freerunning_events imc_free_running spr emr
gnr_uncore_imc_events imc gnr srf grr cwf
dmr_uncore_iio_freerunning_events iio_free_running dmr
END

# within_constraints TABLE UNIT PLATFORM...: no umask of a code gets a counter that they deny it.
within_constraints() {
	local first last allowed platform status=0
	table "$1_constraints" | sed -E '
		s/^UNCORE_EVENT_CONSTRAINT\((.*),(.*)\),/\1 \1 \2/p
		s/^UNCORE_EVENT_CONSTRAINT_RANGE\((.*),(.*),(.*)\),/\1 \2 \3/p
		s/^EVENT_CONSTRAINT\(0x80,(.*),0x80\),/0x80 0xfe \1/p; d' |
		while read -r first last allowed; do
			echo $((first)) $((last)) $((allowed))
		done >"$work/theirs"
	for platform in "${@:3}"; do
		awk -v platform="$platform" -v unit="$2" '
			NR == FNR { for (code = $1; code <= $2; code++) allowed[code] = $3; next }
			$1 == platform && $2 == unit && ($3 in allowed) {
				seen++
				for (bit = 1; bit <= $4; bit *= 2)
					if (int($4 / bit) % 2 > int(allowed[$3] / bit) % 2) {
						printf "%s 0x%02x: 0x%x, in-tree 0x%x\n", $1, $3, $4, allowed[$3]
						bad = 1
						break
					}
			}
			END { exit bad || !seen }' "$work/theirs" "$work/codes" || status=1
	done
	return $status
}

while read -r -a row; do
	check "constraints of ${row[1]} are no looser than the in-tree driver's on ${row[*]:2}" \
		within_constraints "${row[@]}"
done <<'END'
snb_uncore_arb arb snb ivb hsw bdw skl rkl tgl adl
snbep_uncore_cbox cbox snbep ivt
snbep_uncore_r2pcie r2pcie snbep ivt
snbep_uncore_r3qpi r3qpi snbep ivt
hswep_uncore_cbox cbox hsx
hswep_uncore_r2pcie r2pcie hsx
hswep_uncore_r3qpi r3qpi hsx
bdx_uncore_cbox cbox bdx bdxde
bdx_uncore_pcu pcu bdx bdxde
bdx_uncore_r2pcie r2pcie bdx bdxde
bdx_uncore_r3qpi r3qpi bdx
skx_uncore_chabox cha skx clx icx spr emr gnr srf grr cwf
skx_uncore_iio iio skx clx
skx_uncore_m2pcie m2pcie skx clx
skx_uncore_m3upi m3upi skx clx
snr_uncore_iio iio snr
icx_uncore_iio iio icx spr emr gnr srf grr cwf
icx_uncore_m2pcie m2pcie icx
icx_uncore_m3upi m3upi icx spr emr
spr_uncore_m2pcie m2pcie spr emr
spr_uncore_cxlcm cxlcm spr emr gnr srf cwf
dmr_uncore_cbo cbo dmr
dmr_uncore_sbo sbo dmr
dmr_uncore_cxlcm cxlcm dmr
END

# perf adds up all that it knows by one name, so such a name would count twice.
grep -rhoE '"(Event|Metric)Name": *"[^"]+"' "$linux"/tools/perf/pmu-events/arch/{x86,common} |
	cut -d'"' -f4 | tr '[:upper:]' '[:lower:]' | sort -u >"$work/perf"
check "perf's built-in names were found" grep -qx unc_m_cas_count.rd "$work/perf"
awk '{ print $3 ($6 == "portable" ? "" : ".sum") }' "$work/events" | sort -u >"$work/sums"
check "the names of the sum PMUs were found" grep -qx unc_m_cas_count.rd.sum "$work/sums"
check_silent "no name of a sum PMU is built into perf" comm -12 "$work/sums" "$work/perf"

mkdir "$work/perf-files"
for file in sysfs-events/catalogue/*/codename; do
	directory=$linux/tools/perf/pmu-events/arch/x86/$(<"$file")
	[ ! -d "$directory" ] || ln -s "$directory" "$work/perf-files/"
done
check "perf's own directories as EVENTS bring none of their faults back" \
	diff "$work/events" <("${generate[@]}" --events "$work/perf-files" 2>/dev/null)
check "importing again gives the same catalogue" sysfs-events/import-events --check
tap_done
