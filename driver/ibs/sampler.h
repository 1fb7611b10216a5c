/* SPDX-License-Identifier: GPL-2.0-only */
/* The ibs_op event that all ibs_nb events of a CPU share, and the totals that it feeds. */
#ifndef IBS_SAMPLER_H
#define IBS_SAMPLER_H

#include <linux/perf_event.h>

#include "classes.h"

struct ibs_user {
	struct perf_event *event;
	struct ibs_sampler *sampler;
	struct list_head node;
};

int ibs_samplers_init(const struct ibs_family *family, const struct device *any_pmu);
void ibs_samplers_exit(void);

int ibs_sampler_attach(struct ibs_user *user, struct ibs_user *leader);
void ibs_sampler_detach(struct ibs_user *user);

/* These three run on the sampler's CPU with interrupts off. Their values never fall. */
u64 ibs_sampler_total(struct ibs_sampler *sampler, enum ibs_event what, u64 classes);
u64 ibs_sampler_blind_time(struct ibs_sampler *sampler);
/* Stays the same from one call to the next only if the sampler has not run in between. */
u64 ibs_sampler_progress(struct ibs_sampler *sampler);

#endif
