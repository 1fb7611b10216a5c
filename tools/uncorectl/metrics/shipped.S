/* SPDX-License-Identifier: GPL-2.0-only */
/* The shipped metrics go inside the program, so that it needs no file beside it. */
	.section .rodata
	.globl shipped_metrics
shipped_metrics:
	.incbin "tools/uncorectl/metrics/metrics.json"
	.byte 0

	.section .note.GNU-stack, "", %progbits
