// SPDX-License-Identifier: GPL-2.0-only
/*
 * sweep [MOST]: events open by name, as a sum and on a box, and count the traffic
 * that is meant for them and no other. MOST limits the events of each type.
 *
 * selftests/counting leaves what is expected in files: the names in NAMES, and
 * the fields of Intel's own event files in PUBLISHED. An event that is not in
 * those is sent what its terms say.
 */
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "kselftest.h"
#include "named.h"

#define NAMES		"/root/expected/names"
#define PUBLISHED	"/root/expected/published"
#define MAX_EVENTS	20000
#define MAX_COMPLAINTS	5
#define WATCHED_EVENT	0x0111

struct traffic {
	char type[24];
	uint64_t config, attr[2];
	uint8_t second_code;
};

static int nr_wrong;

#define WRONG(name, format, ...) do {						\
	if (nr_wrong++ < MAX_COMPLAINTS)					\
		ksft_print_msg("%s: " format "\n", name, ##__VA_ARGS__);	\
} while (0)

static const struct lab_box *box_of_type(const char *type)
{
	for_each_type(box)
		if (!strcmp(box->type, type))
			return box;
	return NULL;
}

static const char *type_of_unit(const char *unit)
{
	static const char *const types[][2] = {
		{ "cbo", "cbox" }, { "sbo", "sbox" }, { "qpi_ll", "qpi" }, { "upi_ll", "upi" },
		{ "mchbm", "hbm" }, { "mdf", "mdf_sbo" }, { "hac_cbo", "hac_cbox" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if (!strcmp(unit, types[i][0]) && box_of_type(types[i][1]))
			return types[i][1];
	return unit;
}

/* Returns whether there are any events. */
static bool read_published(void)
{
	int classes_at = among(platform(), "skx clx") ? 44 : 48;
	int64_t code, umask, umask_ext, ext_sel, ports, classes, filter, threshold;
	FILE *file = fopen(PUBLISHED, "r");
	char *name, unit[24];

	hcreate(MAX_EVENTS);
	while (file && fscanf(file, "%ms %23s %li %li %li %li %li %li %li %li", &name, unit, &code,
			      &umask, &umask_ext, &ext_sel, &ports, &classes, &filter,
			      &threshold) == 10) {
		struct traffic *traffic = calloc(1, sizeof(*traffic));

		snprintf(traffic->type, sizeof(traffic->type), "%s", type_of_unit(unit));
		/* Beside these two masks, the extended umask only repeats them. */
		traffic->config = ports << 36 | classes << classes_at;
		if (!traffic->config)
			traffic->config = (uint64_t)umask_ext << 32;
		traffic->config |= code | umask << 8 | ext_sel << 21 | threshold << 24;
		traffic->attr[0] = (uint64_t)filter << 32;
		hsearch((ENTRY) { name, traffic }, ENTER);
	}
	if (file && !feof(file))
		ksft_exit_fail_msg("cannot read " PUBLISHED " at byte %ld\n", ftell(file));
	return file && ftell(file);
}

/* Returns whether it is Intel's word. */
static bool traffic_for(const struct named *event, struct traffic *traffic)
{
	ENTRY *published = hsearch((ENTRY){ (char *)event->name }, FIND);
	struct perf_event_attr attr;

	if (published) {
		*traffic = *(struct traffic *)published->data;
		/* Intel's unit for a client part's clock is not the box that has it. */
		if (!strcmp(event->name, "unc_clock.socket"))
			snprintf(traffic->type, sizeof(traffic->type), "%s", event->type);
		event_encode(&attr, "%s/config=0%s/", event->sum_pmu, event->given);
		traffic->attr[0] |= attr.config1;
		traffic->attr[1] = attr.config2;
		return true;
	}
	event_encode(&attr, "%s/%s%s/", event->sum_pmu, sum_name(event), event->given);
	*traffic = (struct traffic){ .config = attr.config,
				     .attr = { attr.config1, attr.config2 } };
	snprintf(traffic->type, sizeof(traffic->type), "%s", event->type);
	if (pmu_text("%s/format/event2", event->sum_pmu))
		traffic->second_code = attr.config2;
	return false;
}

/* It goes to boxes of every type. Adds what the sum and the box should get. */
static void send(const struct named *event, const struct traffic *traffic, uint64_t config,
		 int64_t expected[2])
{
	struct lab_packet packet = {
		config, { traffic->attr[0], traffic->attr[1] }, 1000 + random() % 100000, LAB_EXACT,
	};
	static struct lab_sent sent;
	const struct lab_box *boxes;
	int count = lab_boxes(&boxes);

	lab_inject("all", LAB_ALL_DIES, &packet, expected ? &sent : NULL);
	for (int n = 0; expected && n < count; n++) {
		if (boxes[n].die != event->box->die || strcmp(boxes[n].type, traffic->type))
			continue;
		expected[0] += !event->on_one_box || &boxes[n] == event->box ? sent.box[n] : 0;
		expected[1] += &boxes[n] == event->box ? sent.box[n] : 0;
	}
}

static void send_others(const struct named *event, const struct traffic *own,
			const struct traffic *neighbour)
{
	struct traffic other_filter = *own;

	if (neighbour->config != own->config && (uint8_t)neighbour->config != own->second_code)
		send(event, neighbour, neighbour->config, NULL);
	send(event, own, own->config ^ 1 << 21, NULL);
	send(event, own, own->config ^ 1ull << 32, NULL);
	/* Filters that an event sets for itself have more than one bit. */
	if (*event->given || own->attr[0] & (own->attr[0] - 1)) {
		other_filter.attr[0] = ~own->attr[0];
		send(event, &other_filter, own->config, NULL);
	}
}

/* On its box by name if it is listed there, and else by the sum's terms. */
static const char *name_on_box(const struct named *event, bool *listed)
{
	static char terms[256];

	*listed = !event->portable && pmu_event_terms(event->box->name, event->name);
	if (*listed)
		return event->name;
	snprintf(terms, sizeof(terms), "%s",
		 pmu_text("%s/events/%s", event->sum_pmu, sum_name(event)));
	if (event->on_one_box)
		*strrchr(terms, ',') = '\0';
	return terms;
}

static void check_event(const struct named *event, struct traffic own,
			const struct traffic *neighbour, bool must_be_listed)
{
	const char *const pmus[] = { event->sum_pmu, event->box->name };
	int leaders[2] = { NO_GROUP, NO_GROUP }, fds[2], cpu = event->box->cpu;
	bool listed, watches = strstr(event->name, "counter0_occupancy");
	const char *const names[] = { strdupa(sum_name(event)), name_on_box(event, &listed) };
	int64_t expected[2] = {};

	if (must_be_listed && !listed && !event->portable)
		WRONG(event->name, "is not listed on %s", pmus[1]);
	for (int i = 0; i < 2; i++) {
		if (watches)
			leaders[i] = event_open(cpu, NO_GROUP, "%s/config=%d/", pmus[i],
						WATCHED_EVENT);
		fds[i] = event_open(cpu, leaders[i], "%s/%s%s/", pmus[i], names[i], event->given);
	}
	if (watches && counter_of(pmus[1], event->box->die, own.config) < 1)
		WRONG(event->name, "is on no counter of %s", pmus[1]);
	if (watches)
		own.config = WATCHED_EVENT;

	send_others(event, &own, neighbour);
	send(event, &own, own.config, expected);
	if (own.second_code)
		send(event, &own, (own.config & ~0xffull) | own.second_code, expected);

	for (int i = 0; i < 2; i++) {
		int64_t count = fds[i] < 0 ? 0 : event_count(fds[i]);

		if (fds[i] < 0)
			WRONG(event->name, "%s: %s", strerror(-fds[i]),
			      pmu_text("%s/refusal", pmus[i]));
		else if (!expected[i] || count != expected[i])
			WRONG(event->name, "%s counted %" PRId64 " of %" PRId64 " for %#" PRIx64,
			      pmus[i], count, expected[i], own.config);
		close(fds[i]);
		close(leaders[i]);
	}
}

/* Returns how many of the @count events have the first one's type. */
static int sweep_type(const struct named *events, int count)
{
	bool all_listed = among(platform(), "nhm wsm") ||
			  among(pmu_text("/sys/module/uncore_pmu/parameters/list_all"), "Y");
	struct traffic own, neighbour = { .config = PLAIN_EVENT };
	int n, nr_published = 0;

	nr_wrong = 0;
	for (n = 0; n < count && !strcmp(events[n].type, events->type); n++) {
		nr_published += traffic_for(&events[n], &own);
		move_to_cpu(events[n].box->cpu);
		check_event(&events[n], own, &neighbour, all_listed);
		neighbour = own;
	}
	ksft_test_result(!nr_wrong,
			 "%s: %d events of %s count their own traffic, %d by Intel's files\n",
			 platform(), n, events->type, nr_published);
	return n;
}

static void check_names(void)
{
	FILE *file = fopen(NAMES, "r");
	char type[24], name[128], pmu[40];
	int count = 0;
	uint64_t any;

	nr_wrong = 0;
	while (file && fscanf(file, "%23s %127s", type, name) == 2) {
		if (lab_peek(type, 0, LAB_REG_CTR, &any))
			continue;
		count++;
		sprintf(pmu, strcmp(type, "uncore") ? "uncore_sum_%s" : "uncore_sum", type);
		if (!pmu_text("%s/events/%s", pmu, name))
			WRONG(name, "is not on %s", pmu);
	}
	ksft_test_result(count && !nr_wrong, "%s: %d expected names are listed\n", platform(),
			 count);
}

int main(int argc, char **argv)
{
	struct named *events;
	int count;

	ksft_print_header();
	if (!lab_present())
		ksft_exit_skip("needs the lab's model\n");
	count = named_events(&events, argc > 1 ? atoi(argv[1]) : 0);
	if (argc == 1)
		check_names();
	if (!read_published())
		ksft_test_result_skip("PERFMON= gives no file to take encodings from\n");
	for (int done = 0; done < count;)
		done += sweep_type(events + done, count - done);
	ksft_set_plan(ksft_test_num());
	ksft_exit(count && !ksft_get_fail_cnt());
}
