# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash

# Runs list for this machine, or for the platform and files named so far.
_uncorectl_list() {
	local i context=()

	for ((i = 2; i < COMP_CWORD - 1; i++)); do
		case ${COMP_WORDS[i]} in
		-p | --platform | -f | --formulas) context+=("${COMP_WORDS[@]:i:2}") ;;
		esac
	done
	"$1" list "${context[@]}" "${@:2}" 2>/dev/null
}

# The metrics and their groups.
_uncorectl_metrics() {
	_uncorectl_list "$1" metrics |
		sed -n 's/^  \([^ ]\+\).*/\1/p; s/^ *groups: *//p' | tr ', ' '\n' | sort -u
}

# The events whose names begin with $2.
_uncorectl_events() {
	_uncorectl_list "$1" --names -- "$2*" | sed 's/\.sum$//' |
		grep -Fvxf <(_uncorectl_list "$1" --names metrics)
}

_uncorectl() {
	local current=$2 words='' head='' word
	local output='--output --csv --json --prometheus --metrics --formulas --set'

	COMPREPLY=()
	case $COMP_CWORD:${COMP_WORDS[1]}:$3:$current in
	1:*) words='status list stat top export record eval plot --help --version' ;;
	*:--:*)
		mapfile -t COMPREPLY < <(compgen -c -- "$current")
		return
		;;
	*:-M:* | *:--metrics:*)
		head=${current%"${current##*,}"}
		words="all $(_uncorectl_metrics "$1")"
		;;
	*:-e:* | *:--events:*)
		head=${current%"${current##*,}"}
		words=$(_uncorectl_events "$1" "${current##*,}")
		;;
	*:--listen:*) words=127.0.0.1:9737 ;;
	*:-f:* | *:--formulas:* | *:--event-file:*) ;;
	*:-p:* | *:--platform:*)
		words=$("$1" list -p '?' 2>&1 | sed -n 's/^Platforms: //p')
		;;
	*:status:*:-*) words='--json --help' ;;
	*:list:*:-*) words='--platform --formulas --set --event-file --names --json --help' ;;
	*:list:*) words="metrics $(_uncorectl_list "$1" --names -- "$current*")" ;;
	*:export:*:-*) words='--listen --metrics --formulas --set --help' ;;
	*:stat:*:-*) words="$output --events --per-node --per-channel --per-link --per-device --interval --count --help" ;;
	*:top:*:-*) words='--interval --count --help' ;;
	*:record:*:-*) words='--output --metrics --events --formulas --set --interval --count --help' ;;
	*:eval:*:-*) words="$output --platform --summary --time --help" ;;
	*:plot:*:-*) words='--output --metrics --formulas --set --platform --time --help' ;;
	esac

	# Not compgen -W, which would expand what a formula file calls its metrics.
	while read -r word; do
		[[ $word && $head$word == "$current"* ]] && printf -v word %q "$word" &&
			COMPREPLY+=("$head$word")
	done <<<"${words// /$'\n'}"
	return 0
}

complete -o default -F _uncorectl uncorectl
