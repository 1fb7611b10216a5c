#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
#
# examples.sh FILE: each line is a command that must succeed, and count.
# shellcheck source=selftests/tap.sh
. /bin/tap.sh

works() {
	output=$(sh -c "$1" 2>&1 </dev/null)
	status=$?
	echo "$output"
	[ "$status" = 0 ] && ! echo "$output" | grep -Eq '^ .*<not (supported|counted)>'
}

case $LAB_MACHINE in
fam* | zen*) insmod /lab/modules/ibs_nb.ko ;;
*) lab-driver ours ;;
esac
while read -r command; do
	check "$LAB_MACHINE: $command" works "$command"
done <"$1"
tap_done
