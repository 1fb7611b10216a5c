#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Intel's metric files and the POWER8 tables through uncorectl eval. The expected
# values come from pasting the counts into each formula, and giving that to awk.
# shellcheck source=selftests/host/common.sh
. "$(dirname "$0")/common.sh"
PATH=$TOP:$PATH
cd "$work" || exit

# How many values in the CSV on standard input are those that expected.awk prints.
agreeing() {
	awk -F, 'NR == FNR { want[$1] = $2; next }
		$4 != "" && ($2 " " $3) in want && (want[$2 " " $3] / $4 - 1) ^ 2 < 1e-20 { n++ }
		END { print n + 0 }' <(awk -f expected.awk) -
}

# Each gives {name, events, formula}: events as perf prints them, and <EVENT> in the formula.
# shellcheck disable=SC2016
intel='.Metrics[] | select(.Events != [] and all(.Events[]; .Name | startswith("UNC_")))
	| (.Formula | test("a\\[0\\]")) as $indexed
	| (.Events | map({key: .Alias, value: (.Alias as $alias | .Name
		| if $indexed and $alias == "a" then "uncore_pcu_0/\(.)/"
		elif test(":one_unit") then "uncore_box_0/\(sub(":one_unit"; ""))/"
		elif test(":") then sub(":c1"; ":thresh=1") | sub(":opc"; ":filter_opc")
			| sub(":tid"; ":tid_en=1:filter_tid")
			| sub(":filter1=(?<v>\\w+)"; ":config1=\(.v)00000000")
			| "uncore_cha/\(gsub(":"; ","))/"
		else . end)}) | from_entries) as $events
	| (.Constants | map({key: .Alias, value: .Name}) | from_entries) as $constants
	| {name: .MetricName, events: [$events[]], formula: (.Formula | gsub("\\[0\\]"; "")
		| gsub("\\b(?<w>[a-z][a-z_]*)\\b"; $constants[.w] // "<\($events[.w])>"))}'
# shellcheck disable=SC2016
perf='.[] | (.MetricExpr | gsub("source_count\\([^)]*\\)"; "CHAS_PER_SOCKET")
		| gsub("(?<e>\\w+@[^@]*@|\\b[A-Z]\\w*\\.[\\w.]+|\\bUNC_\\w+)";
			"<\(.e | gsub("@"; "/") | gsub("\\\\"; ""))>")) as $formula
	| {name: .MetricName, events: [$formula | scan("<([^>]*)>")[]], formula: (($formula | gsub("#"; ""))
		+ " * \(.ScaleUnit // "1" | match("[0-9.]+").string)")}
	| select(.events != [] and all(.events[]; test("UNC_")) and (.formula | test("TSC") | not))'
# shellcheck disable=SC2016
cases='([.[].events[]] | unique) as $events
	| def count: . as $event | 1000 + 37 * ($events | index([$event]));
	($events[] | "3.0,S0,1,\(count),,\(.),3000000000,100.00,," | "saved \(.)"),
	(.[] | "awk BEGIN { printf \"total \(.name),%.17g\\n\", (\(.formula
		| gsub("<(?<e>[^>]*)>"; .e | count | tostring))) }")'

# sweep JQ-PROGRAM DIRECTORY SUFFIX: a platform's file is DIRECTORY/CODENAME_SUFFIX.
sweep() {
	local platform file total=0

	for platform in GRR SRF GNR SPR ICX SKX BDX HSX; do
		file=$PERFMON/$platform/$2/$(<"$TOP/sysfs-events/catalogue/${platform,,}/codename")_$3
		jq -r "[$1] | $cases" "$file" >cases.txt
		{
			echo 'BEGIN { duration_time = DURATIONTIMEINSECONDS = 3; CHAS_PER_SOCKET = 7
				DURATIONTIMEINMILLISECONDS = 3000; num_cores = CORES_PER_SOCKET = 5
				num_packages = SOCKET_COUNT = 1 }'
			sed -n 's/^awk //p' cases.txt
		} >expected.awk
		total=$((total + $(sed -n 's/^saved //p' cases.txt |
			uncorectl eval --csv -f "$file" -s CHAS_PER_SOCKET=7 -s CORES_PER_SOCKET=5 \
			2>/dev/null |
			agreeing)))
	done
	echo "$total"
}

if [ "$PERFMON" ]; then
	check_equal "uncore metrics in Intel's schema" 220 "$(sweep "$intel" metrics metrics.json)"
	check_equal "uncore metrics in perf's schema" 180 \
		"$(sweep "$perf" metrics/perf metrics_perf.json)"
else
	skip "Intel's metrics" 'PERFMON= is not set'
fi

if [ ! "$POWER8_FORMULAS" ]; then
	skip 'the POWER8 tables' 'POWER8_FORMULAS= is not set'
	tap_done
	exit
fi

# Two chips for 4 s. Every clock runs at 1 GHz, and an event counts by the length of its name.
grep -oh 'PM_[A-Z0-9_]*' "$POWER8_FORMULAS"/*.csv | sort -u | awk '{
	for (chip = 0; chip < 2; chip++)
		printf "%.0f,,hv_24x7/%s,chip=%d/,4000000000,100.00,,\n",
			/PB_CYC|LINK_CYCLES|CYC_CNT/ ? 4e9 : length * 1e6 * (chip + 1), $0, chip
}' >chips.csv
grep -Ev 'PB_CYC|CYC_CNT' chips.csv >no-clocks.csv
clocks=(-s PB_Freq=1e9 -s XBUS_Freq=1e9 -s ABUS_Freq=1e9 -s PHB_Freq=1e9)

{
	echo 'BEGIN { PB_Freq = XBUS_Freq = ABUS_Freq = PHB_Freq = 1e9 }'
	for chip in 0 1; do
		sed -n "s|^\([0-9]*\),,hv_24x7/\(.*\),chip=$chip/.*|BEGIN { \2 = \1 }|p" chips.csv
		sed -n "1d; 9,16d; s/%/%%/
			s/^[0-9]*,\([^,]*\),.*,\([^,]*\),[yn],.*/BEGIN { printf \"chip$chip \1,%.17g\\\\n\", (\2) }/p" \
			"$POWER8_FORMULAS/formulae-layout1.csv"
	done
} >expected.awk

# layout NUMBER GOOD-ROWS BAD-LINES CAUSE
layout() {
	local table=$POWER8_FORMULAS/formulae-layout$1.csv

	uncorectl eval --csv -f "$table" chips.csv >cancelled.csv 2>errors
	check_equal "layout $1: asking for all rows fails" 1 $?
	check_equal "layout $1: the bad rows, by line and cause" "$3" \
		"$(sed -n "s/.*csv:\([0-9]*\): TOTAL_[A-Z0-9_]*: $4.*/\1/p" errors | xargs)"
	check_equal "layout $1: the good rows, and no others" "$((2 * $2)) $((3 * $2))" \
		"$(agreeing <cancelled.csv) $(sed 1d cancelled.csv | wc -l)"
	check_equal "layout $1: --set gives what cancelling does, in total too" "$(<cancelled.csv)" \
		"$(uncorectl eval --csv -f "$table" "${clocks[@]}" chips.csv 2>/dev/null)"
	check_equal "layout $1: cancelled clocks need not be counted" "$(<cancelled.csv)" \
		"$(uncorectl eval --csv -f "$table" no-clocks.csv 2>/dev/null)"
	check_match "layout $1: --set is used" ',total,TOTAL_INT_PB_BW,14592000000,' \
		"$(uncorectl eval --csv -f "$table" -s PB_Freq=2e9 chips.csv 2>/dev/null)"
	check "layout $1: asking for good rows succeeds" \
		uncorectl eval -f "$table" -M 'TOTAL_XLINK0_UTILISATION%,*PHB*' chips.csv
	uncorectl eval -f "$table" -M TOTAL_INT_PB_BW,TOTAL_MC0_READ_BW chips.csv >some 2>/dev/null
	check_equal "layout $1: a bad row fails, and the good one is shown" '1 TOTAL_INT_PB_BW' \
		"$? $(grep -o 'TOTAL_[A-Z0-9_]*' some)"
	check_equal "layout $1: as a spreadsheet saves it" "$(<cancelled.csv)" "$(
		{ printf '\xef\xbb\xbfNest formulas;;\n;;\n'; tr , ';' <"$table"; } | sed 's/$/\r/' >sheet.csv
		uncorectl eval --csv -f sheet.csv chips.csv 2>/dev/null)"
}

layout 1 28 "$(seq -s ' ' 9 16)" "')' without '('"
layout 2 24 "$(seq -s ' ' 5 16)" 'it has 6 fields, but the header has 7'

tap_done
