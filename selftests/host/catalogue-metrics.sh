#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The portable events against Intel's metric formulas, and Intel's files as EVENTS.
# shellcheck source=selftests/host/common.sh
. "$(dirname "$0")/common.sh"

generate=(build/sysfs-events/generate --list sysfs-events/catalogue)
events=$work/events
"${generate[@]}" >"$events"

check_equal "a portable event has one unit on all platforms" \
	"$(printf '%s MiB\n' {cxl,dram,hbm,pmem}_{read,write} link_data_out pcie_data_{in,out} |
		cat - <(printf '%s -\n' ddio_{read,write}{s,_misses} llc_misses {local,remote}_reads) |
		sort | paste -sd,)" \
	"$(awk '$6 == "portable" { print $3, $8 }' "$events" | sort -u | paste -sd,)"
check_equal "each portable event has a description" \
	"$(awk '$6 == "portable" { print $3 }' "$events" | sort -u | xargs)" \
	"$(cut -sd'"' -f4 sysfs-events/descriptions.json | sort | xargs)"

if [ ! "$PERFMON" ]; then
	skip "portable events follow Intel's formulas" "PERFMON= is not set"
	tap_done
	exit
fi

# follows PLATFORM PORTABLE FORMULA: it is one event for all the ports or
# subchannels that the formula adds, and scaled to the same number of bytes.
follows() {
	awk -v platform="$1" -v portable="$2" -v formula="${3//\\/}" '
		function parts(terms, set,  list, n) {
			for (n = split(terms, list, ","); n; n--)
				if (list[n] ~ /^ch_mask=0xff?$/) {
					for (port = 1; port <= (list[n] ~ /ff/ ? 128 : 8); port *= 2)
						set[sprintf("ch_mask=0x%x", port)]
				} else if (list[n] !~ /\?|^tid_en/) {
					sub(/^event2/, "event", list[n])
					set[list[n]]
				}
		}
		$1 == platform { terms[$3] = $4; scale[$3] = $7 }
		END {
			formula = tolower(formula)
			bytes = formula ~ /64 \/ 9/ ? 64 / 9 : substr(formula, index(formula, "*") + 1) + 0
			for (n = split(formula, words, /[ ()@,]+/); n; n--)
				if (words[n] ~ /^unc_/)
					parts(terms[words[n]], theirs)
				else if (words[n] ~ /^filter_/)
					parts(words[n], theirs)
			parts(terms[portable], ours)
			for (term in ours) { seen++; if (!(term in theirs)) bad = bad " +" term }
			for (term in theirs) if (!(term in ours)) bad = bad " -" term
			# Reads are counted in requests, not in bytes.
			if (portable !~ /_reads/ && (scale[portable] * 2 ^ 20 / bytes - 1) ^ 2 > 1e-18)
				bad = bad " scale"
			print bad
			exit bad || !seen
		}' "$events"
}

# A metric's formula stands before its name.
formula() {
	grep -E '"Metric(Expr|Name)"' "$1" | grep -B1 "\"MetricName\": \"$2\"" | head -1 | cut -d'"' -f4
}

compared=0
for file in "$PERFMON"/*/metrics/perf/*.json; do
	platform=${file#"$PERFMON"/}
	platform=${platform%%/*}
	platform=${platform,,}
	while read -r portable metric; do
		text=$(formula "$file" "$metric")
		# Without an IIO formula, Intel counts cache lines in the CHA, which takes several events.
		if [ -z "$text" ] || [[ $portable = pcie* && $text = *UNC_CHA* ]]; then
			continue
		elif [[ $platform$portable = bdxpcie_data_in ]]; then
			check_no_match "bdx: $portable is absent, as it takes two opcodes" \
				"^$portable\$" "$(awk '$1 == "bdx" { print $3 }' "$events")"
		else
			compared=$((compared + 1))
			check "$platform: $portable follows $metric" follows "$platform" "$portable" "$text"
		fi
	done <<-'END'
		dram_read memory_bandwidth_read
		dram_write memory_bandwidth_write
		pmem_read pmem_memory_bandwidth_read
		pmem_write pmem_memory_bandwidth_write
		link_data_out qpi_data_transmit_bw
		link_data_out upi_data_transmit_bw
		local_reads llc_miss_local_memory_bandwidth_read
		remote_reads llc_miss_remote_memory_bandwidth_read
		pcie_data_in io_bandwidth_write
		pcie_data_in iio_bandwidth_write
		pcie_data_out io_bandwidth_read
		pcie_data_out iio_bandwidth_read
	END
done
check "Intel's files hold formulas to compare with" test "$compared" -gt 0

# The repository also has files for CPUs that have no catalogue.
mkdir "$work/intel"
for file in sysfs-events/catalogue/*/codename; do
	find "$PERFMON"/*/events -iname "$(<"$file")_uncore*.json" -exec ln -sft "$work/intel" {} +
done
"${generate[@]}" --events "$work/intel" >"$work/with-intel" 2>"$work/errors" || cat "$work/errors"
check "Intel's files as EVENTS change no event" diff "$events" "$work/with-intel"
tap_done
