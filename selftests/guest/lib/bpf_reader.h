/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads events with bpf_perf_event_read_value(), on request and from tracepoints.
 * Such a read sends no IPI and takes no lock of the perf core. It works on the event's
 * CPU and, since Linux 6.7, on any CPU of its package.
 */
#ifndef BPF_READER_H
#define BPF_READER_H

#include "pmu.h"

#define BPF_READER_EVENTS	4

/* Each of these fires with a lock held that the driver might want too. NULL ends the list. */
extern const char *const bpf_reader_tracepoints[];

/*
 * From now on, every hit of those tracepoints reads one of the watched events. Children share
 * the reader. This function and the next end the program if the kernel refuses.
 */
void bpf_reader_start(void);

/* Replaces the watched event of that @index. A watched event stays open. */
void bpf_reader_watch(int index, int fd);

/* Reads a watched event on the caller's CPU. Returns -EINVAL if that CPU cannot. */
int bpf_reader_read(int index, struct reading *reading);

/* Returns how many reads have succeeded at the tracepoint of that number. */
uint64_t bpf_reader_hits(int tracepoint);

#endif
