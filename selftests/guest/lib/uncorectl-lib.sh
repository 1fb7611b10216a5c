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

# top_screen [KEY...]: what top shows on a virtual console of 80x24 after one sample, or after
# those keys, with runs of blanks squeezed. The screen itself is left in /tmp/screen.
# shellcheck disable=SC2120
top_screen() {
	stty -F /dev/tty1 rows 24 cols 80
	TERM=linux uncorectl top -I 500 0<>/dev/tty1 >&0 &
	sleep 1
	for key; do
		type-keys /dev/tty1 "$key"
		sleep 0.8
	done
	fold -w 80 /dev/vcs1 | tee /tmp/screen | tr -s ' '
	kill $!
	wait $!
}

# statuses METRIC SCOPE <CSV: those of all samples, in one line.
statuses() {
	awk -F, -v metric="$1" -v scope="$2" '$3 == metric && $2 == scope { print $6 }' | xargs
}
