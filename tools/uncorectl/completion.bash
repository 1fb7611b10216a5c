# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash

# The metrics and groups of this machine, or of the platform and files named so far.
_uncorectl_metrics() {
	local i context=()

	for ((i = 2; i < COMP_CWORD - 1; i++)); do
		case ${COMP_WORDS[i]} in
		-p | --platform | -f | --formulas) context+=("${COMP_WORDS[@]:i:2}") ;;
		esac
	done
	"$1" list "${context[@]}" metrics 2>/dev/null |
		sed -n 's/^  \([^ ]\+\).*/\1/p; s/^ *groups: *//p' | tr ', ' '\n' | sort -u
}

_uncorectl() {
	local current=$2 words='' head='' word
	local output='--output --csv --json --prometheus --metrics --formulas --set'

	COMPREPLY=()
	case $COMP_CWORD:${COMP_WORDS[1]}:$3:$current in
	1:*) words='status list stat top eval --help --version' ;;
	*:--:*)
		mapfile -t COMPREPLY < <(compgen -c -- "$current")
		return
		;;
	*:-M:* | *:--metrics:*)
		head=${current%"${current##*,}"}
		words="all $(_uncorectl_metrics "$1")"
		;;
	*:-p:* | *:--platform:*)
		words=$("$1" list -p '?' 2>&1 | sed -n 's/^Platforms: //p')
		;;
	*:status:*:-*) words='--json --help' ;;
	*:list:*:-*) words='--platform --formulas --set --json --help' ;;
	*:stat:*:-*) words="$output --events --per-node --per-channel --per-link --per-device --interval --count --help" ;;
	*:top:*:-*) words='--interval --count --help' ;;
	*:eval:*:-*) words="$output --platform --summary --help" ;;
	esac

	# Not compgen -W, which would expand what a formula file calls its metrics.
	while read -r word; do
		[[ $word && $head$word == "$current"* ]] && COMPREPLY+=("$head$(printf %q "$word")")
	done <<<"${words// /$'\n'}"
	return 0
}

complete -o default -F _uncorectl uncorectl
