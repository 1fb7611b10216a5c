/* SPDX-License-Identifier: GPL-2.0-only */
/* These texts go inside the program, so that it needs no file beside it. */
.macro text_file name, path
	.globl \name
\name:
	.incbin "\path"
	.byte 0
.endm

	.section .rodata
	text_file shipped_metrics, "tools/uncorectl/metrics/metrics.json"
	text_file portable_descriptions, "sysfs-events/descriptions.json"
	text_file ibs_descriptions, "sysfs-events/descriptions-ibs.json"

	.section .note.GNU-stack, "", %progbits
