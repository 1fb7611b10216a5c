// SPDX-License-Identifier: GPL-2.0-only
/* Which counters a packet moves. Flows are settled only when someone looks. */
#include "model.h"

#define NS_PER_SECOND	1000000000
#define FIXED_WIDTH	48
#define GLOBAL_FIXED	32	/* the fixed counter's bit among per-counter enables */

/* One box's share of a flow, or a burst that waits for reads. */
struct stream {
	struct box *box;
	struct lab_packet packet;
	uint64_t start, sent;
};

static GHashTable *flows;

uint64_t counter_mask(const struct box *box, int reg)
{
	return UINT64_MAX >> (64 - (reg == LAB_REG_FIXED_CTR ? FIXED_WIDTH : box->type->width));
}

uint64_t free_running_config(const struct type *type, unsigned int counter)
{
	return type->by_code ? type->umask[counter] : type->umask[counter] << 8 | EVENT_FIXED;
}

static uint64_t field_of(uint64_t word, uint64_t field)
{
	return (word & field) / (field & -field);
}

static bool filter_passes(const struct filter *filter, const uint64_t word[2],
			  const struct lab_packet *packet)
{
	uint64_t scope = filter->field | filter->second | filter->bypass;
	uint64_t set = word[filter->word] & scope;
	uint64_t seen = packet->attr[filter->word] & scope;

	if (packet->flags & LAB_EXACT && seen && filter->match != MATCH_MASKED)
		return set == seen;

	switch (filter->match) {
	case MATCH_ANY:
		/* A packet that does not say passes any filter but an empty one. */
		return seen ? set & seen : set;
	case MATCH_AT_LEAST:
		return seen >= set;
	case MATCH_MASKED:
		if (packet->flags & LAB_EXACT && packet->attr[1] && packet->attr[1] != word[1])
			return false;
		return !((set ^ seen) & word[1]);
	case MATCH_EITHER:
		return set & filter->bypass || !((set ^ seen) & filter->field) ||
		       field_of(set, filter->second) == field_of(seen, filter->field);
	default:
		return set == seen;
	}
}

static bool filters_pass(const struct box *box, uint64_t control, const struct lab_packet *packet)
{
	const struct type *type = box->type;
	const struct filter *filter;
	uint64_t word[2] = { 0, 0 };

	for (unsigned int i = 0; i < type->nr_filter_registers; i++) {
		const struct filter_register *reg = &type->filter_register[i];

		word[reg->word] |= box->reg[LAB_REG_FILTER + i] << reg->shift;
	}
	for_each(filter, type->filters)
		if ((control & filter->mask) == filter->value &&
		    !filter_passes(filter, word, packet))
			return false;
	return true;
}

static bool selects(const struct type *type, uint64_t control, const struct lab_packet *packet)
{
	uint64_t ignored = type->enable | type->tid_enable | CTL_RESET | CTL_OVERFLOW;
	uint64_t wanted = packet->config & ~ignored;

	control &= ~ignored;
	if (packet->flags & LAB_EXACT)
		return control == wanted;
	return !((control ^ wanted) & type->equal) && !(wanted & ~control);
}

static bool globally_enabled(const struct box *box, int bit)
{
	const struct die *die = &model.die[box->info.die];

	return !die->enables || die->value >> bit & 1;
}

static bool counter_runs(const struct box *box, int i)
{
	const struct type *type = box->type;
	uint64_t control = box->latched[i];
	const struct limit *limit;

	if (!(type->enable ? control & type->enable : control) || !globally_enabled(box, i))
		return false;
	for_each(limit, type->limits)
		if ((control & limit->mask) >= limit->first &&
		    (control & limit->mask) <= limit->last && !(limit->counters >> i & 1))
			return false;
	return true;
}

static bool frozen(const struct box *box)
{
	uint64_t needed = box->type->freeze | box->type->freeze_enable;

	return model.die[box->info.die].frozen || !gates_are_open(box) ||
	       (needed && (box->reg[LAB_REG_BOX] & needed) == needed);
}

static void count(struct box *box, int reg, uint64_t amount)
{
	box->reg[reg] = (box->reg[reg] + amount) & counter_mask(box, reg);
}

static void deliver(struct box *box, const struct lab_packet *packet, uint64_t amount)
{
	const struct type *type = box->type;
	bool first_counted = false;

	if (type->free_running) {
		for (unsigned int i = 0; i < type->counters; i++)
			if (packet->config == free_running_config(type, i))
				count(box, LAB_REG_CTR + i, amount);
		return;
	}
	if (frozen(box))
		return;
	if (packet->config == EVENT_FIXED) {
		if (box->reg[LAB_REG_FIXED_CTL] & type->fixed_enable &&
		    globally_enabled(box, GLOBAL_FIXED))
			count(box, LAB_REG_FIXED_CTR, amount);
		return;
	}
	for (unsigned int i = 0; i < type->counters; i++) {
		uint64_t control = box->latched[i];
		bool hit = first_counted;

		if ((control & 0xff) != type->shadow)
			hit = selects(type, control, packet) && filters_pass(box, control, packet);
		if (hit && counter_runs(box, i)) {
			count(box, LAB_REG_CTR + i, amount);
			first_counted |= i == 0;
		}
	}
}

void box_catch_up(struct box *box)
{
	uint64_t now = box->streams->len ? host_ns() : 0;
	struct stream *stream;

	for_each(stream, box->streams) {
		uint64_t due = (__uint128_t)(now - stream->start) * stream->packet.count /
			       NS_PER_SECOND;

		deliver(box, &stream->packet, due - stream->sent);
		stream->sent = due;
	}
}

void box_counter_was_read(struct box *box)
{
	for (guint i = box->held->len; i--;) {
		struct stream *burst = box->held->pdata[i];

		if (--burst->packet.after_reads)
			continue;
		deliver(box, &burst->packet, burst->packet.count);
		g_free(g_ptr_array_remove_index(box->held, i));
	}
}

/* Ticks that nobody has looked at yet are dropped, unless the caller has settled them. */
void box_set_clock(struct box *box, uint64_t rate)
{
	if (box->clock)
		g_ptr_array_remove_fast(box->streams, box->clock);
	g_clear_pointer(&box->clock, g_free);
	if (!rate)
		return;
	box->clock = g_new0(struct stream, 1);
	box->clock->box = box;
	box->clock->packet = (struct lab_packet){ .config = EVENT_FIXED, .count = rate };
	box->clock->start = host_ns();
	g_ptr_array_add(box->streams, box->clock);
}

/* A test that sends its own ticks takes the clock over. */
static struct stream share_of(struct box *box, const struct lab_packet *packet)
{
	struct stream share = { .box = box, .packet = *packet };

	if (packet->config == EVENT_FIXED)
		box_set_clock(box, 0);
	if (!(packet->flags & LAB_EVEN))
		share.packet.count += box->info.index + 256 * box->info.die;
	return share;
}

static void report(struct lab_sent *sent, const struct box *box, uint64_t amount)
{
	sent->total += amount;
	sent->die[box->info.die] += amount;
	sent->box[box->number] = amount;
}

void traffic_inject(GPtrArray *boxes, const struct lab_packet *packet, struct lab_sent *sent)
{
	struct box *box;

	for_each(box, boxes) {
		struct stream burst = share_of(box, packet);

		if (packet->after_reads)
			g_ptr_array_add(box->held, g_memdup2(&burst, sizeof(burst)));
		else
			deliver(box, packet, burst.packet.count);
		report(sent, box, burst.packet.count);
	}
}

int flow_start(GPtrArray *boxes, const struct lab_packet *packet)
{
	GPtrArray *flow = g_ptr_array_new_with_free_func(g_free);
	static int last_number;
	struct box *box;

	for_each(box, boxes) {
		struct stream share = share_of(box, packet), *stream;

		share.start = host_ns();
		stream = g_memdup2(&share, sizeof(share));
		g_ptr_array_add(box->streams, stream);
		g_ptr_array_add(flow, stream);
	}
	if (!flows)
		flows = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
	g_hash_table_insert(flows, GINT_TO_POINTER(++last_number), flow);
	return last_number;
}

int flow_report(uint64_t number, bool stop, struct lab_sent *sent)
{
	GPtrArray *flow = flows ? g_hash_table_lookup(flows, GSIZE_TO_POINTER(number)) : NULL;
	struct stream *stream;

	if (!flow)
		return -ENOENT;
	for_each(stream, flow) {
		box_catch_up(stream->box);
		report(sent, stream->box, stream->sent);
		if (stop)
			g_ptr_array_remove_fast(stream->box->streams, stream);
	}
	if (stop)
		g_hash_table_remove(flows, GSIZE_TO_POINTER(number));
	return 0;
}
