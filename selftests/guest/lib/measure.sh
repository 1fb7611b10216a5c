# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2153,SC2154
#
# What the benchmarks share. They set pipefail, so that a command that fails ends them.

# least_instructions COMMAND...: the least of three runs.
least_instructions() {
	for _ in 1 2 3; do
		labctl reset
		"$@" >/tmp/output 2>&1 || { cat /tmp/output >&2; exit 1; }
		labctl tally instructions
	done | sort -n | sed -n 1p
}

# per_sample COMMAND: it is asked for $MANY and $FEW samples. The difference leaves out start-up.
per_sample() {
	many=$(least_instructions "$1" "$MANY") && few=$(least_instructions "$1" "$FEW") &&
		echo $(((many - few) / (MANY - FEW)))
}
