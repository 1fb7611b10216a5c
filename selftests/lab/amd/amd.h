/* SPDX-License-Identifier: GPL-2.0-only */
/* What QEMU's own files call, once the edits in "hooks" are made. */
#ifndef LAB_AMD_H
#define LAB_AMD_H

/* Ends the instruction, and so returns only on a machine without these counters. */
void amd_rdpmc(CPUArchState *env, uintptr_t ra);

#endif
