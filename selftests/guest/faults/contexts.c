// SPDX-License-Identifier: GPL-2.0-only
/*
 * An event is read wherever its group's leader takes a sample, as it can be from
 * BPF: in an interrupt, in an NMI, and inside the driver. Needs tracefs.
 */
#include <sys/klog.h>
#include <sys/mman.h>
#include <sys/mount.h>

#include "kselftest_harness.h"
#include "faults.h"

#define TRACING		"/sys/kernel/tracing"
#define RING_PAGES	64
#define CONSOLE_OFF	6
#define CONSOLE_ON	7

struct sample {
	struct perf_event_header header;
	uint64_t nr, leader, member;
};

FIXTURE(sampled) {
	const struct lab_box *box;
	struct perf_event_mmap_page *ring;
	int leader, member;
};

FIXTURE_VARIANT(sampled) {
	const char *tracepoint;		/* or else a timer */
	bool needs_nmi;
	bool reentrant;			/* such a read gets the last count */
};

FIXTURE_VARIANT_ADD(sampled, interrupt) {};
FIXTURE_VARIANT_ADD(sampled, nmi) { "nmi/nmi_handler", .needs_nmi = true };
FIXTURE_VARIANT_ADD(sampled, driver) { "msr/read_msr", .reentrant = true };

FIXTURE_SETUP(sampled)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = PERF_TYPE_SOFTWARE, .sample_period = 1000000,
		.sample_type = PERF_SAMPLE_READ, .read_format = PERF_FORMAT_GROUP,
	};

	self->box = box_in(LAB_MSR, 1);
	if (!self->box)
		SKIP(return, "needs two dies in the lab");
	move_to_cpu(0);

	if (variant->tracepoint) {
		const char *id;

		mount("tracefs", TRACING, "tracefs", 0, NULL);
		id = pmu_text(TRACING "/events/%s/id", variant->tracepoint);
		ASSERT_NE(NULL, id);
		attr.type = PERF_TYPE_TRACEPOINT;
		attr.config = atoi(id);
		attr.sample_period = 1;
	}
	self->leader = event_open_attr(&attr, self->box->cpu, NO_GROUP);
	self->member = open_sum(self->box, self->leader, FIRST);
	ASSERT_GE(self->member, 0);
	self->ring = mmap(NULL, (1 + RING_PAGES) * getpagesize(), PROT_READ | PROT_WRITE,
			  MAP_SHARED, self->leader, 0);
	ASSERT_NE(MAP_FAILED, self->ring);
}

FIXTURE_TEARDOWN(sampled)
{
}

/* The lab would take the backtraces for a fault. */
static int send_nmis(void)
{
	int error;

	klogctl(CONSOLE_OFF, NULL, 0);
	error = write_file("/proc/sysrq-trigger", "l");
	usleep(100000);
	klogctl(CONSOLE_ON, NULL, 0);
	return error;
}

TEST_F(sampled, the_count_is_exact)
{
	uint64_t sent = send_to(self->box, FIRST), samples = 0, last = 0;
	char *data = (char *)self->ring + getpagesize();

	if (variant->needs_nmi)
		ASSERT_EQ(0, send_nmis());
	usleep(10000);
	if (variant->reentrant)
		EXPECT_EQ(sent, event_count(self->member));

	for (char *at = data; at < data + self->ring->data_head;) {
		struct sample *sample = (void *)at;

		at += sample->header.size;
		if (sample->header.type != PERF_RECORD_SAMPLE)
			continue;
		EXPECT_TRUE(sample->member == last || sample->member == sent);
		last = sample->member;
		samples++;
	}
	EXPECT_GT(samples, 0);
	if (!variant->reentrant)
		EXPECT_EQ(sent, last);
	EXPECT_EQ(sent, event_count(self->member));
}

TEST_HARNESS_MAIN
