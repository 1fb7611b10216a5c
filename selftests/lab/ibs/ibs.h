/* SPDX-License-Identifier: GPL-2.0-only */
/* What QEMU's own files call, once the edits in "hooks" are made. */
#ifndef LAB_IBS_H
#define LAB_IBS_H

/* @index is the APIC register's offset / 16. */
bool ibs_lvt_read(CPUState *cpu, int index, uint32_t *value);
bool ibs_lvt_write(CPUState *cpu, int index, uint32_t value);
void ibs_cpu_reset(CPUState *cpu);
void ibs_pause(void);

#endif
