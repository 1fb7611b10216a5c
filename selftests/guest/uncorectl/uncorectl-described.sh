#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# On snbep: list takes descriptions from each perf that the guest has.
# shellcheck source=selftests/guest/lib/uncorectl-lib.sh
. uncorectl-lib.sh

mkdir first
for perf in /bin/perf-[0-9]*; do
	ln -sf "$perf" first/perf
	# perf 5.10 has other words for the event.
	[ "$perf" = /bin/perf-5.10 ] && word=conflict || word=miss
	PATH=/tmp/first:$PATH uncorectl list --json "page $word" >found
	check_match "${perf##*/} finds an event by its words" \
		'"name":"unc_m_pre_count.page_miss.sum".*"description":"[^"]*[Pp]age ([Mm]iss|conflict)' \
		"$(cat found)"
	check_no_match 'without what it prints around them' 'Unit:|\\n|  ' "$(cat found)"
done
check_fails 'without perf, it says what was not searched' 'by name alone: give --event-file' \
	env PATH=/nowhere /bin/uncorectl list 'page miss'
tap_done
