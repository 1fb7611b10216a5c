# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# What uncorectl's guest tests share.

# shellcheck source=selftests/tap.sh
. tap.sh
cd /tmp || exit

# cell METRIC SCOPE COLUMN <CSV: the value is column 4, and the status 6.
cell() {
	awk -F, -v metric="$1" -v scope="$2" -v column="$3" \
		'tolower($3) == tolower(metric) && $2 == scope { found = $column } END { print found }'
}

# near EXPECTED ACTUAL PERCENT
near() {
	awk -v a="$1" -v b="$2" -v percent="$3" 'BEGIN { off = a > b ? a - b : b - a
		exit !(a ~ /^-?[0-9.]/ && b ~ /^-?[0-9.]/ && off <= (a < 0 ? -a : a) * percent / 100) }' ||
		{ echo "expected $1, got $2"; return 1; }
}

# expect FILE METRIC SCOPE VALUE [PERCENT]
expect() {
	check "$2 of $3 is $4" near "$4" "$(cell "$2" "$3" 4 <"$1")" "${5:-0.1}"
}

flow() {
	labctl flow "$@" even >/dev/null
}

# What top shows on a virtual console after one sample, with runs of blanks squeezed.
top_screen() {
	stty -F /dev/tty1 rows 25 cols 80
	TERM=linux uncorectl top -I 500 0<>/dev/tty1 >&0 &
	sleep 0.9
	fold -w 80 /dev/vcs1 | tr -s ' '
	kill $!
	wait
}
