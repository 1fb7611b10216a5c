# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What the tests expect of a machine lies in selftests/expected/, in a file for the
# machine and for each file that it includes. A successor so inherits its family's.
#
#   traffic NAMES TYPE CONFIG BYTES [ATTR0]
#     The portable events NAMES count this packet, as BYTES each or, for 0, as one.
#   differs PATTERN
#     A difference from the in-tree driver: see guest/counting/agree.c.
#   agrees PATTERN
#     A difference of its family, word for word, that this machine does not show.
#   trial TYPE,CONFIG,CONFIG1,CONFIG2,OTHER-ATTRIBUTES
#     An event with a filter or upper control bits, in hexadecimal, for the proof.
#   no_sum TYPE
#     The one box type that has no sum PMU.
#   known WHAT
#     A box type, trial or check of the proof that the in-tree driver gets wrong.

# kin_of MACHINE: the names of its file and of all that it includes, the nearest first.
kin_of() {
	local included
	basename "$1"
	sed -n 's/^include //p' "$LAB/machines/$1" | while read -r included; do
		kin_of "common/$included"
	done
}

# platform_of MACHINE: the nearest of its kin that has a catalogue.
platform_of() {
	local name
	for name in $(kin_of "$1"); do
		[ ! -d "$TOP/sysfs-events/catalogue/$name" ] || break
	done
	echo "$name"
}

# expectations MACHINE WORD: the rest of each line that starts with WORD.
expectations() {
	local name
	for name in $(kin_of "$1"); do
		[ ! -f "$TOP/selftests/expected/$name" ] ||
			sed -n "s/^$2 //p" "$TOP/selftests/expected/$name"
	done
}
