// SPDX-License-Identifier: GPL-2.0-only
/*
 * stress [--bpf] [OPERATIONS [SEED]]: several processes open, group, enable, read and
 * close events at random, while traffic arrives, CPUs come and go, and one type
 * of box is tampered with. Needs two dies of two CPUs. With --bpf, which needs Linux 6.7,
 * BPF reads the events too: on request, from any CPU, and inside the kernel's locks.
 *
 * Traffic is entered in a ledger before and after it is sent. A count must hold
 * all that was sent wholly while its event was on, and nothing that was sent
 * wholly outside. Mostly those two bounds are the same number.
 */
#include <inttypes.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "bpf_reader.h"
#include "faults.h"
#include "kselftest.h"

#define WORKERS		BPF_READER_EVENTS
#define GROUPS		6	/* open in each worker */
#define MEMBERS		3
#define DIES		2
#define BOXES		2	/* of a type, on a die */
#define CODES		6
#define HOTPLUG_ODDS	1500
#define SUM		(-1)

/* With no more codes than counters, all events fit by sharing. */
static struct kind {
	const char *type;
	int codes;
	bool tampered;
	const struct lab_box *boxes[DIES][BOXES];
	int pmus[BOXES], sum_pmu;
} kinds[] = { { "cha", 4 }, { "b2cmi", 4 }, { "imc", CODES }, { "irp", 4, true } };

enum edge { BEGUN, DONE };

static struct {
	atomic_ullong sent[2][ARRAY_SIZE(kinds)][DIES][BOXES][CODES];
	atomic_int sending, hotplugs;	/* the latter is odd during one */
	atomic_int finished, multiplexed;
	atomic_long reads, exact, ended, wrong, neighbour_reads;
} *ledger;

static bool with_bpf;
static int worker;

struct member {
	int fd, code;
	uint64_t least, most;		/* up to the last start */
	uint64_t begun, done;		/* the ledger around that start */
	uint64_t last;
};

static struct group {
	struct kind *kind;
	int die, box, size;
	bool on;
	struct member members[MEMBERS];
} groups[GROUPS];

#define pick(n) (lrand48() % (n))

static uint64_t sent(enum edge edge, struct group *group, struct member *member)
{
	uint64_t total = 0;

	for (int box = 0; box < BOXES; box++)
		if (group->box == SUM || group->box == box)
			total += ledger->sent[edge][group->kind - kinds][group->die][box]
					     [member->code];
	return total;
}

#define for_each_member(member, group) \
	for (struct member *member = (group)->members; member < (group)->members + (group)->size; \
	     member++)

static void complain(struct group *group, const char *what, int64_t a, int64_t b, int64_t c)
{
	if (ledger->wrong++ < 10)
		ksft_print_msg("%s box %d die %d, %s: %s: %" PRId64 " %" PRId64 " %" PRId64 "\n",
			       group->kind->type, group->box, group->die, group->on ? "on" : "off",
			       what, a, b, c);
}

static uint64_t excess(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}

static void toggle(struct group *group)
{
	uint64_t done[MEMBERS], *next = done;

	for_each_member(member, group)
		*next++ = sent(DONE, group, member);
	ioctl(group->members->fd, group->on ? PERF_EVENT_IOC_DISABLE : PERF_EVENT_IOC_ENABLE, 0);

	next = done;
	for_each_member(member, group) {
		uint64_t begun = sent(BEGUN, group, member);

		if (group->on) {
			member->least += excess(*next, member->begun);
			member->most += begun - member->done;
		}
		member->begun = begun;
		member->done = *next++;
	}
	group->on = !group->on;
}

/* Returns whether BPF gave a reading, which it does only on the event's own die. */
static bool read_by_bpf(struct group *group, struct member *member, struct reading *reading)
{
	int cpus[PMU_MAX_CPUS], cpu = sched_getcpu(), error;

	bpf_reader_watch(worker, member->fd);
	error = bpf_reader_read(worker, reading);
	if (error && error != -EINVAL)
		complain(group, "error of BPF", error, 0, 0);
	if (error)
		return false;
	if (!ledger->neighbour_reads && pmu_cpus("uncore_sum_cha", cpus) == DIES)
		ledger->neighbour_reads += cpu != cpus[group->die] && cpu == sched_getcpu();
	/* The core gives BPF the times without a lock, so they cannot show who was multiplexed. */
	reading->enabled = 1;
	reading->running = 0;
	return true;
}

/* The core loads the two times without a lock, so an update may come between them. */
static int read_untorn(int fd, struct reading *reading)
{
	return event_read(fd, reading) ||
	       (reading->running > reading->enabled && event_read(fd, reading));
}

static void check(struct group *group, struct member *member)
{
	uint64_t least = member->least, most = member->most;
	struct reading reading;

	if (group->on)
		least += excess(sent(DONE, group, member), member->begun);
	if (!(with_bpf && pick(2) && read_by_bpf(group, member, &reading)) &&
	    read_untorn(member->fd, &reading)) {
		ledger->ended++;
		if (!group->kind->tampered)
			complain(group, "ended", ledger->hotplugs, 0, 0);
		return;
	}
	if (group->on)
		most += sent(BEGUN, group, member) - member->done;

	if (group->kind->tampered || (group->kind->codes > 4 && reading.running < reading.enabled))
		least = member->last;
	if (reading.count < least || reading.count > most)
		complain(group, "least, count, most", least, reading.count, most);
	if (reading.running > reading.enabled)
		complain(group, "running, enabled", reading.running, reading.enabled, 0);
	member->last = reading.count;
	ledger->reads++;
	ledger->exact += least == most && most;
}

static void close_group(struct group *group)
{
	int first = pick(group->size);

	for (int i = 0; i < group->size; i++)
		close(group->members[(first + i) % group->size].fd);
	group->size = 0;
}

static void open_group(struct group *group)
{
	int hotplugs = ledger->hotplugs, size = pick(2) ? 1 : 1 + pick(MEMBERS), fd = 0;
	struct kind *kind = &kinds[pick(ARRAY_SIZE(kinds))];

	*group = (struct group){ kind, pick(DIES), pick(2) ? SUM : pick(BOXES) };
	while (group->size < size && fd >= 0) {
		int code = pick(kind->codes);
		struct perf_event_attr attr = {
			.size = sizeof(attr),
			.config = FIRST + code,
			.disabled = !group->size,
			.type = group->box == SUM ? kind->sum_pmu : kind->pmus[group->box],
			.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
				       PERF_FORMAT_TOTAL_TIME_RUNNING,
		};

		fd = event_open_attr(&attr, kind->boxes[group->die][0]->cpu + pick(2),
				     group->size ? group->members->fd : NO_GROUP);
		if (fd >= 0)
			group->members[group->size++] = (struct member){ fd, code };
	}

	/* The core refuses a sibling if its leader moves, or the CPU goes, during the open. */
	if (fd < 0 && hotplugs % 2 == 0 && hotplugs == ledger->hotplugs)
		complain(group, "refused", fd, 0, 0);
}

/* Nothing is sent during a hand-over, whose gap is left out of the counts. */
static void send_traffic(struct group *near)
{
	int code = near->members[pick(near->size)].code;
	int box = near->box == SUM ? pick(BOXES) : near->box;
	struct lab_packet packet = { FIRST + code, .count = 1 + pick(1 << 19), .flags = LAB_EVEN };

	ledger->sending++;
	if (ledger->hotplugs % 2 == 0) {
		ledger->sent[BEGUN][near->kind - kinds][near->die][box][code] += packet.count;
		lab_inject(near->kind->boxes[near->die][box]->name, near->die, &packet, NULL);
		ledger->sent[DONE][near->kind - kinds][near->die][box][code] += packet.count;
	}
	ledger->sending--;

	/* A hand-over is long, and would otherwise use up most operations on counts of nothing. */
	if (ledger->hotplugs % 2)
		usleep(2000);
}

static void hotplug(void)
{
	int cpus[PMU_MAX_CPUS];

	pmu_cpus("uncore_sum_cha", cpus);
	ledger->hotplugs++;
	while (ledger->sending)
		usleep(100);
	if (set_online(cpus[1], false) || set_online(cpus[1], true))
		ksft_exit_fail_msg("cannot take CPU %d down and up\n", cpus[1]);
	ledger->hotplugs++;
}

/* Returns how many calls on events it made. */
static int operate(bool plugs)
{
	struct group *group = &groups[pick(GROUPS)];
	int dice = pick(100), size = group->size;

	if (!size) {
		open_group(group);
		return group->size;
	}
	if (pick(2))
		send_traffic(group);
	if (plugs && (!ledger->hotplugs || !pick(HOTPLUG_ODDS)))
		hotplug();
	if (!pick(200))
		move_to_cpu(pick(2 * DIES));
	if (!pick(500))
		pmu_text("%s/holders", group->kind->boxes[0][0]->name);
	if (group->kind->tampered && !pick(100))
		lab_poke(group->kind->boxes[group->die][pick(BOXES)]->name, group->die,
			 LAB_REG_CTL + pick(4), 0);

	if (dice < 4) {
		close_group(group);
		return size;
	}
	if (dice < (group->on ? 14 : 40))
		toggle(group);
	else
		check(group, &group->members[pick(size)]);
	return 1;
}

/* All workers enable what they have open, box events and sums alike, and each must get to run. */
static void check_shares(void)
{
	struct reading before[GROUPS], after;

	for (struct group *group = groups; group < groups + GROUPS; group++)
		if (group->size && !group->on)
			toggle(group);
	for (ledger->finished++; ledger->finished < WORKERS;)
		usleep(1000);

	for (int pass = 0; pass < 2; pass++) {
		for (int i = 0; i < GROUPS; i++) {
			if (!groups[i].size || groups[i].kind->tampered ||
			    event_read(groups[i].members->fd, pass ? &after : &before[i]) || !pass)
				continue;
			after.running -= before[i].running;
			after.enabled -= before[i].enabled;
			ledger->multiplexed += after.running < after.enabled;
			if (after.running < after.enabled / (WORKERS * GROUPS))
				complain(&groups[i], "starved", after.running, after.enabled, 0);
		}
		sleep(1);
	}
}

/* The type with more codes than counters is crowded for the check of shares. */
static void crowd(void)
{
	for (struct group *group = groups; group < groups + GROUPS; group++) {
		while (!group->size || group->kind->codes < CODES) {
			if (group->size)
				close_group(group);
			open_group(group);
		}
	}
}

static void find_boxes(struct kind *kind)
{
	const struct lab_box *boxes;
	int count = lab_boxes(&boxes);
	char sum[64];

	for (const struct lab_box *box = boxes; box < boxes + count; box++) {
		if (strcmp(box->type, kind->type) || box->index >= BOXES || box->die >= DIES)
			continue;
		kind->boxes[box->die][box->index] = box;
		kind->pmus[box->index] = pmu_type(box->name);
	}
	if (!kind->boxes[DIES - 1][BOXES - 1])
		ksft_exit_skip("needs two %s boxes on two dies in the lab\n", kind->type);
	sprintf(sum, "uncore_sum_%s", kind->type);
	kind->sum_pmu = pmu_type(sum);
}

static void report_bpf(void)
{
	bool everywhere = true;

	for (int i = 0; bpf_reader_tracepoints[i]; i++) {
		ksft_print_msg("%" PRIu64 " reads at %s\n", bpf_reader_hits(i),
			       bpf_reader_tracepoints[i]);
		everywhere &= bpf_reader_hits(i) > 0;
	}
	ksft_test_result(everywhere, "BPF read events at every tracepoint\n");
	ksft_test_result(ledger->neighbour_reads, "BPF read events beside their serving CPU\n");
}

int main(int argc, char **argv)
{
	long operations, seed;
	struct lab_tally tally;
	int died = 0;

	with_bpf = argc > 1 && !strcmp(argv[1], "--bpf");
	operations = argc > 1 + with_bpf ? atol(argv[1 + with_bpf]) : 20000;
	seed = argc > 2 + with_bpf ? atol(argv[2 + with_bpf]) : 1;
	ksft_print_header();
	for (int i = 0; i < ARRAY_SIZE(kinds); i++)
		find_boxes(&kinds[i]);
	ksft_set_plan(with_bpf ? 7 : 5);
	fflush(stdout);
	ledger = mmap(NULL, sizeof(*ledger), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	lab_tally_reset();
	if (with_bpf)
		bpf_reader_start();

	for (worker = 0; worker < WORKERS; worker++) {
		if (fork())
			continue;
		srand48(seed * WORKERS + worker);
		for (long done = 0; done < operations / WORKERS;)
			done += operate(worker == 0);
		crowd();
		check_shares();
		exit(0);
	}
	for (int i = 0; i < WORKERS; i++)
		died |= child_status();

	lab_tally(&tally);
	ksft_test_result(!died && !ledger->wrong, "%ld operations with seed %ld: %ld wrong\n",
			 operations, seed, ledger->wrong);
	ksft_test_result(ledger->exact > ledger->reads / 4,
			 "%ld of %ld counts had one right value\n", ledger->exact, ledger->reads);
	ksft_test_result(ledger->hotplugs && ledger->ended,
			 "%d hand-overs, %ld reads of ended events\n", ledger->hotplugs / 2,
			 ledger->ended);
	ksft_test_result(ledger->multiplexed, "%d groups were multiplexed at the end\n",
			 ledger->multiplexed);
	ksft_test_result(!tally.violations, "no stray access %s\n", tally.last_violation);
	if (with_bpf)
		report_bpf();
	ksft_finished();
}
