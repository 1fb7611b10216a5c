# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# What PCM and LIKWID do to the registers when they have direct access, in the order in which
# their sources do it. Each function takes a box type, and die=N for a single die.

PCM_EVENT=0x0071
LIKWID_EVENT=0x0072
# The model drops this bit where a control does not have it.
ENABLE=0x400000

# PCM freezes each box, programs all of its counters, clears them and lets them run.
pcm_starts() {
	labctl thaw global ${2:+"$2"}
	labctl freeze "$@"
	for counter in 0 1 2 3; do
		labctl poke "$1" ctl$counter $((PCM_EVENT | ENABLE)) ${2:+"$2"}
		labctl poke "$1" ctr$counter 0 ${2:+"$2"}
	done
	labctl thaw "$@"
}

pcm_samples() {
	labctl freeze "$@"
	labctl thaw "$@"
}

pcm_exits() {
	for counter in 0 1 2 3; do
		labctl poke "$1" ctl$counter 0 ${2:+"$2"}
	done
}

# LIKWID uses the global freeze, and programs only the counters of its event set.
likwid_starts() {
	labctl freeze global ${2:+"$2"}
	labctl poke "$1" ctl0 $((LIKWID_EVENT | ENABLE)) ${2:+"$2"}
	labctl poke "$1" ctr0 0 ${2:+"$2"}
	labctl thaw global ${2:+"$2"}
}

likwid_samples() {
	labctl freeze global ${2:+"$2"}
	labctl thaw global ${2:+"$2"}
}

# It leaves the die frozen.
likwid_exits() {
	labctl freeze global ${2:+"$2"}
	labctl poke "$1" ctl0 0 ${2:+"$2"}
	labctl poke "$1" ctr0 0 ${2:+"$2"}
}

# A script that writes one control of every box, and clears nothing.
script_rewrites() {
	labctl poke "$1" "ctl${CONTROL:-0}" $((PCM_EVENT | ENABLE)) ${2:+"$2"}
}
