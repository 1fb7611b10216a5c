#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Each check of tap.sh passes what is right, and fails when it is given nothing to judge.
# shellcheck source=selftests/host/common.sh
. "$(dirname "$0")/common.sh"

# verdict ok|'not ok' CHECK ARGUMENT...
verdict() {
	[ "$("$2" name "${@:3}" | sed -En 's/ [0-9]+ name$//p')" = "$1" ]
	tap_result $? "${*:2} gives: $1"
}

verdict ok check true
verdict 'not ok' check false
verdict 'not ok' check
verdict ok check_equal a a
verdict 'not ok' check_equal a b
verdict 'not ok' check_equal '' ''
verdict ok check_match 'a+' baa
verdict 'not ok' check_match c baa
verdict 'not ok' check_match '' baa
verdict ok check_no_match c baa
verdict 'not ok' check_no_match a baa
verdict 'not ok' check_no_match c ''
verdict 'not ok' check_no_match '[' baa 2>/dev/null
verdict ok check_silent cat /dev/null
verdict 'not ok' check_silent echo text
verdict 'not ok' check_silent false
verdict 'not ok' check_silent sh -c 'cat /nowhere | cat'
verdict 'not ok' check_silent
verdict ok check_fails 'No such file' cat /nowhere
verdict 'not ok' check_fails 'No such file' misspelt /nowhere
verdict 'not ok' check_fails text echo text
tap_done
