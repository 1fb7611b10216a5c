/* SPDX-License-Identifier: GPL-2.0-only */
/* The shipped metrics and descriptions go inside the program, so that it needs no file beside it. */
	.section .rodata
	.globl shipped_metrics
shipped_metrics:
	.incbin "tools/uncorectl/metrics/metrics.json"
	.byte 0

	.globl portable_descriptions
portable_descriptions:
	.incbin "sysfs-events/descriptions.json"
	.byte 0

	.section .note.GNU-stack, "", %progbits
