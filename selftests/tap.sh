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
	[ $# -gt 0 ] || set -- false
	tap_output=$("$@" 2>&1) && tap_status=0 || tap_status=$?
	[ "$tap_status" = 0 ] || tap_note "$tap_output"
	tap_result "$tap_status" "$tap_name"
}

# check_silent NAME COMMAND...: it must succeed, and print nothing, not even an error.
check_silent() {
	tap_name=$1
	shift
	check "$tap_name" tap_silent "$@"
}

tap_silent() {
	tap_output=$("$@" 2>&1) || tap_output="$tap_output (status $?)"
	printf %s "$tap_output"
	[ $# -gt 0 ] && [ -z "$tap_output" ]
}

# check_fails NAME EXTENDED-REGEX COMMAND...: it must fail, with that message.
check_fails() {
	tap_name=$1 tap_pattern=$2
	shift 2
	if tap_output=$("$@" 2>&1); then
		tap_note "it succeeded" "$tap_output"
		tap_result 1 "$tap_name"
	else
		check_match "$tap_name" "$tap_pattern" "$tap_output"
	fi
}

# check_equal NAME EXPECTED ACTUAL: two commands that both fail would agree, so EXPECTED must
# not be empty.
check_equal() {
	[ "$2" ] || tap_note "nothing is expected: use check_silent or check_no_match for that"
	[ "$2" ] && [ "$2" = "$3" ] && tap_status=0 || tap_status=1
	[ "$tap_status" = 0 ] || tap_note "expected: $2" "actual:   $3"
	tap_result "$tap_status" "$1"
}

# check_match NAME EXTENDED-REGEX TEXT
check_match() {
	[ "$2" ] && printf '%s\n' "$3" | grep -E -- "$2" >/dev/null && tap_status=0 || tap_status=1
	[ "$tap_status" = 0 ] || tap_note "no match for: $2" "$3"
	tap_result "$tap_status" "$1"
}

# check_no_match NAME EXTENDED-REGEX TEXT: there must be a text, and no line of it may match.
check_no_match() {
	tap_output=$(printf '%s\n' "$3" | grep -E -- "$2") && tap_status=0 || tap_status=$?
	[ "$3" ] && [ "$tap_status" = 1 ] && tap_status=0 || tap_status=1
	[ "$tap_status" = 0 ] || tap_note "expected a text without: $2" "$tap_output"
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
