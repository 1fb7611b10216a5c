#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# Other tools use the registers while perf counts steady traffic on the memory channels of two
# dies. For machines with a global freeze.
# shellcheck disable=SC2119
# shellcheck source=selftests/guest/lib/faults.sh
. faults.sh

SUM=uncore_sum_imc/event=0x70/
BOXES=uncore_imc/event=0x70/
RATE=1000000
WHOLE=$(($(labctl boxes imc | wc -l) * RATE))

labctl flow imc 0x70 $RATE even >/dev/null
# What the tools count flows at the same rate, so that no change of rate gives them away.
labctl flow imc 0x71 $RATE even >/dev/null
labctl flow imc 0x72 $RATE even >/dev/null

# intervals EVENT MILLISECONDS SCRIPT: a letter for each whole interval. "w" is the whole traffic,
# "-" is no figure, "m" is marked by a running share, and "X" is wrong and unmarked.
intervals() {
	shown "$1" -I "$2" sh -c ". tools.sh; $3" >/dev/null
	sed '$d' /tmp/stat | awk -F, -v rate=$WHOLE '/,/ {
		whole = rate * ($1 - before)
		before = $1
		if ($2 ~ /not counted/) printf "-"
		else if ($(NF - 2) < 99.9) printf "m"
		else printf ($2 > 0.97 * whole && $2 < 1.03 * whole ? "w" : "X")
	}'
}

taken_over() {
	reload
	for event in $SUM $BOXES; do
		for tool in pcm_starts likwid_starts script_rewrites; do
			check_equal "$event: the interval in which $tool is absent" ww-- \
				"$(intervals "$event" 1000 "sleep 2.5; $tool imc; sleep 2")"
			check_equal "$event: also on one die" ww-- \
				"$(intervals "$event" 1000 "sleep 2.5; $tool imc die=1; sleep 2")"
		done
		for tool in pcm likwid; do
			check_equal "$event: $tool comes and goes between two reads" w-- \
				"$(intervals "$event" 15000 "sleep 17; ${tool}_starts imc; sleep 1
					${tool}_samples imc; sleep 1; ${tool}_exits imc; sleep 28")"
			check_equal "$event: the next run counts" ww "$(intervals "$event" 100 'sleep 0.25')"
		done
		check_match "$event: a quick reader finds a script too" '^w+[m-]-+$' \
			"$(intervals "$event" 20 'sleep 0.105; script_rewrites imc; sleep 0.1')"
		check_equal "$event: so does the first read" -- \
			"$(intervals "$event" 1000 'sleep 0.5; script_rewrites imc; sleep 2')"
	done
	check_equal "a script that rewrites only the second counter ends its event" '<not counted>' \
		"$(shown uncore_sum_imc/event=0x72/,$SUM -I 1000 sh -c \
			'. tools.sh; sleep 1.5; CONTROL=1 script_rewrites imc; sleep 1' >/dev/null
			awk -F, '/,/ && ++n == 4 { print $2 }' /tmp/stat)"
}

# frozen_for TARGET SECONDS [die=N]: what perf shows for a minute with such a freeze in it.
frozen_for() {
	shown $SUM sh -c "sleep $offset; labctl freeze $1 ${3-}; sleep $2; labctl thaw $1 ${3-}; sleep 40"
}

frozen() {
	reload
	for offset in 0.1 4.9 7.3; do
		for target in imc global; do
			check_equal "$target is frozen for 5.1 s, from $offset s on" '<not counted>' \
				"$(frozen_for $target 5.1 die=1)"
		done
	done
	check_match "the fault names the die" 'die 1: the die was frozen' "$(cat $STATUS/faults)"
	check_equal "a die that is frozen for the rest of a short run" '<not counted>' \
		"$(shown $SUM sh -c 'sleep 0.1; labctl freeze global die=1; sleep 0.1')"
	check_equal "that freeze is lifted for the next run" ww "$(intervals $SUM 100 'sleep 0.25')"
	check_equal "a freeze between the reads of a slow reader" w-- \
		"$(intervals $SUM 15000 'sleep 25.5; labctl freeze imc; sleep 21')"
	check_equal "brief freezes of a tool that only reads end nothing" wwww \
		"$(intervals $SUM 1000 'sleep 1.5; pcm_samples imc; sleep 1; likwid_samples imc; sleep 2')"
}

one_box() {
	reload
	for event in $SUM $BOXES; do
		for harm in 'poke uncore_imc_1 ctl0 0' 'freeze uncore_imc_1' 'poke uncore_imc_1 ctr0 0'; do
			check_match "$event: $harm shows at the next read" '^w[m-]--$' \
				"$(intervals "$event" 1000 "sleep 1.5; labctl $harm die=1; sleep 3")"
		done
		check_match "$event: a change that the rate hides is found within 5 s" '^w{1,6}-+$' \
			"$(intervals "$event" 1000 'sleep 1.5; script_rewrites uncore_imc_1 die=1; sleep 8')"
	done
	check_match "the term verify finds it at once" '^w[m-]--$' \
		"$(intervals uncore_sum_imc/event=0x70,verify/ 1000 \
			'sleep 1.5; script_rewrites uncore_imc_1 die=1; sleep 3')"
}

run_scenarios "$@"
