#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Finding events: descriptions, the search in them, and completion.
# shellcheck source=selftests/host/common.sh
. "$(dirname "$0")/common.sh"
PATH=$TOP:$PATH
cd "$work" || exit

# found ARGUMENT...: the names that list shows for skx.
found() {
	uncorectl list -p skx --names "$@" | xargs
}

undescribed() {
	local platform
	for platform in $(uncorectl list -p '?' 2>&1 | sed -n 's/^Platforms: //p'); do
		uncorectl list -p "$platform" --json || echo "{\"name\": \"all of $platform\"}"
	done | grep -v '^{"kind":"event","name":"[^"]*\.sum"' |
		grep -v '"pmu":"uncore_iio_free_running"' | jq -r 'select(.description | length == 0).name'
}

complete_line() {
	bash -c '. "$0"
		COMP_WORDS=(uncorectl "$@") COMP_CWORD=$#
		_uncorectl uncorectl "${*: -1}" "${COMP_WORDS[$# - 1]}"
		echo "${COMPREPLY[*]}"' "$TOP/tools/uncorectl/completion.bash" "$@"
}

check_silent 'every metric, and every event that we named, has a description' undescribed
check_match 'l3 finds the metrics and the event' 'llc_miss_rate .* llc_misses( |$)' "$(found l3)"
check_match 'so does ddio' ddio_write_hit_rate "$(uncorectl list -p icx --names ddio)"
check_no_match 'a description matches only from the start of a word' llc_misses "$(found ache)"

cat >perf.json <<'END'
[{"EventName": "UNC_M_CAS_COUNT.RD", "BriefDescription": "Zebras\n  crossing \u001b[31m(c++)"},
 {"EventName": "UNC_M_CAS_COUNT.WR", "BriefDescription": "", "PublicDescription": "More zebras"},
 {"EventName": "UNC_M_NOT_HERE", "BriefDescription": "Zebras"}, {"EventName": 5}, 7]
END
jq '{Header: {}, Events: .}' perf.json >intel.json
{ printf '\xef\xbb\xbf' && sed 's/$/\r/' perf.json; } >windows.json
for file in perf.json intel.json windows.json; do
	check_equal "$file is searched" 'unc_m_cas_count.rd.sum unc_m_cas_count.wr.sum' \
		"$(found --event-file $file zebra)"
done
check_equal 'a description is one line of plain text' '      Zebras crossing [31m(c++)' \
	"$(uncorectl list -p skx --event-file perf.json zebras | sed -n 3p)"
check_equal 'a pattern is no regular expression' unc_m_cas_count.rd.sum \
	"$(found --event-file perf.json 'c++)')"

head -c 50 perf.json >cut.json
echo '[]' >empty.json
check_fails 'a file that is cut short' 'cut.json: line 1, .*not JSON' \
	uncorectl list -p skx --event-file cut.json
check_fails 'a file without descriptions' 'no entry has an EventName' \
	uncorectl list -p skx --event-file empty.json
check_fails 'a file that is not there' 'none.json: No such file' \
	uncorectl list -p skx --event-file none.json
check_fails 'a file without end' '/dev/zero: .*(larger|limit|MiB)' \
	uncorectl list -p skx --event-file /dev/zero

check_equal 'completion offers events, and no metrics, after -e' 'llc_misses,dram_read' \
	"$(complete_line stat -p skx -e llc_misses,dram_re)"
check_equal 'and published names' unc_m_pre_count.page_miss \
	"$(complete_line stat -p skx -e unc_m_pre_count.page_m)"
tap_done
