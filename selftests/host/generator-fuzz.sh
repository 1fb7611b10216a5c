#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Fuzzes the generator, from event files to C.
# shellcheck source=selftests/host/fuzzing.sh
. "$(dirname "$0")/fuzzing.sh"

# Seeds: a few neighbouring events of the catalogue, an override, and an alias.
index=0
for platform in wsm snbep bdx skx icx gnr; do
	events=sysfs-events/catalogue/$platform/events.json
	for line in $(seq 2 97 $(($(wc -l <$events) - 5))); do
		some=$(sed -n "$line,+2p" $events)
		printf '\x0'$index'[%s{}]\f[%s {"EventName": "a", "AliasOf": "%s", %s}]' "$some" \
			"${some%%$'\n'*}" "$(cut -d'"' -f4 <<<"${some%%$'\n'*}")" \
			'"Filter": "edge=1", "ScaleUnit": "6.1e-5MiB", "Listing": "common"' \
			>"$corpus/$platform$line"
	done
	index=$((index + 1))
done
grep -ohE '"[A-Za-z_0-9]+"' sysfs-events/{event_file,encode,catalogue}.c driver/platforms/* |
	sort -u >"$work/words"

fuzz 'inputs cause no crash, leak or undefined behaviour' -dict="$work/words"
