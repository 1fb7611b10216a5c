// SPDX-License-Identifier: GPL-2.0-only
/* A perf context's clock became a structure after Linux 6.12. */
#include <linux/perf_event.h>

static inline u64 probe(struct perf_event_context *ctx)
{
	return ctx->time.time;
}
