# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# TAP for shell tests, on the host and in a guest. End with tap_done.

tap_count=0
tap_failed=0

# tap_result STATUS NAME
tap_result() {
	tap_count=$((tap_count + 1))
	if [ "$1" = 0 ]; then
		echo "ok $tap_count $2"
	else
		echo "not ok $tap_count $2"
		tap_failed=$((tap_failed + 1))
	fi
}

tap_note() {
	printf '%s\n' "$@" | sed 's/^/# /'
}

# check NAME COMMAND...: its output is shown if it fails.
check() {
	tap_name=$1
	shift
	tap_output=$("$@" 2>&1) && tap_status=0 || tap_status=$?
	[ "$tap_status" = 0 ] || tap_note "$tap_output"
	tap_result "$tap_status" "$tap_name"
}

# check_equal NAME EXPECTED ACTUAL
check_equal() {
	[ "$2" = "$3" ] && tap_status=0 || tap_status=1
	[ "$tap_status" = 0 ] || tap_note "expected: $2" "actual:   $3"
	tap_result "$tap_status" "$1"
}

# check_match NAME EXTENDED-REGEX TEXT
check_match() {
	printf '%s\n' "$3" | grep -Eq -- "$2" && tap_status=0 || tap_status=1
	[ "$tap_status" = 0 ] || tap_note "no match for: $2" "$3"
	tap_result "$tap_status" "$1"
}

# skip NAME REASON
skip() {
	tap_result 0 "$1 # SKIP $2"
}

tap_done() {
	echo "1..$tap_count"
	[ "$tap_failed" = 0 ]
}
