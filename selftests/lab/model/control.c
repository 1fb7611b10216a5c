// SPDX-License-Identifier: GPL-2.0-only
/* The calls of lab_abi.h. */
#include "model.h"

static uint64_t instructions_at_reset, ns_at_reset;

static long list_boxes(const struct lab_call *call, struct lab_box *list)
{
	struct box *box;

	if (call->out_size < model.boxes->len * sizeof(*list))
		return -EINVAL;
	for_each(box, model.boxes)
		list[box->number] = box->info;
	return model.boxes->len;
}

static long say(const struct lab_call *call, const char *in, char *out)
{
	g_autofree char *line = g_strndup(in, call->in_size);
	g_autofree char *error = model_say(line ?: "");

	if (!error)
		return 0;
	if (call->out_size)
		g_strlcpy(out, error, call->out_size);
	return -EINVAL;
}

static long freeze_dies(const struct lab_call *call)
{
	if (call->die >= LAB_MAX_DIES)
		return -ENOENT;
	for (int die = 0; die < LAB_MAX_DIES; die++)
		if (call->die < 0 || call->die == die)
			die_freeze(die, call->arg[0]);
	return 0;
}

/* Returns whether the box has what the call needs. */
static bool change_box(const struct lab_call *call, struct box *box)
{
	uint64_t freeze = box->type->freeze, value = call->arg[0];

	switch (call->op) {
	case LAB_OP_POKE:
		if (!box_has(box, call->arg[0]))
			return false;
		box_poke(box, call->arg[0], call->arg[1]);
		return true;
	case LAB_OP_PRESET:
		if (box_has(box, LAB_REG_FIXED_CTR))
			box_poke(box, LAB_REG_FIXED_CTR, -value);
		for (unsigned int i = 0; i < box->type->counters; i++)
			box_poke(box, LAB_REG_CTR + i, -value);
		return true;
	default:
		if (!box_has(box, LAB_REG_BOX))
			return false;
		box_poke(box, LAB_REG_BOX, (box->reg[LAB_REG_BOX] & ~freeze) |
			 (value ? freeze | box->type->freeze_enable : 0));
		return true;
	}
}

static long call_on_boxes(const struct lab_call *call, const void *in, void *out,
			  struct lab_sent *sent)
{
	g_autoptr(GPtrArray) boxes = g_ptr_array_new();
	GPtrArray *named = model_target(call->target);
	bool changed = false;
	struct box *box;

	if (!named)
		return -ENOENT;
	for_each(box, named)
		if (call->die < 0 || call->die == box->info.die)
			g_ptr_array_add(boxes, box);
	if (!boxes->len)
		return -ENOENT;

	switch (call->op) {
	case LAB_OP_INJECT:
	case LAB_OP_FLOW:
		if (call->in_size != sizeof(struct lab_packet))
			return -EINVAL;
		if (call->op == LAB_OP_FLOW)
			return flow_start(boxes, in);
		traffic_inject(boxes, in, sent);
		return 0;
	case LAB_OP_PEEK:
		if (call->out_size != sizeof(uint64_t))
			return -EINVAL;
		if (!box_has(boxes->pdata[0], call->arg[0]))
			return -ENOENT;
		*(uint64_t *)out = box_peek(boxes->pdata[0], call->arg[0]);
		return 0;
	default:
		for_each(box, boxes)
			changed |= change_box(call, box);
		return changed ? 0 : -ENOENT;
	}
}

/* @out arrives zeroed. */
long model_call(const struct lab_call *call, const void *in, void *out)
{
	static struct lab_sent unwanted;
	struct lab_sent *sent = call->out_size == sizeof(*sent) ? out : &unwanted;

	switch (call->op) {
	case LAB_OP_HELLO:
		return 0;
	case LAB_OP_BOXES:
		return list_boxes(call, out);
	case LAB_OP_FREEZE:
		if (!strcmp(call->target, "global"))
			return freeze_dies(call);
		return call_on_boxes(call, in, out, sent);
	case LAB_OP_INJECT:
	case LAB_OP_FLOW:
	case LAB_OP_PEEK:
	case LAB_OP_POKE:
	case LAB_OP_PRESET:
		return call_on_boxes(call, in, out, sent);
	case LAB_OP_FLOW_SENT:
	case LAB_OP_FLOW_STOP:
		return flow_report(call->arg[0], call->op == LAB_OP_FLOW_STOP, sent);
	case LAB_OP_TALLY:
		if (call->out_size != sizeof(model.tally))
			return -EINVAL;
		model.tally.instructions = host_instructions() - instructions_at_reset;
		model.tally.ns = host_ns() - ns_at_reset;
		memcpy(out, &model.tally, sizeof(model.tally));
		return 0;
	case LAB_OP_TALLY_RESET:
		memset(&model.tally, 0, sizeof(model.tally));
		instructions_at_reset = host_instructions();
		ns_at_reset = host_ns();
		return 0;
	case LAB_OP_SAY:
		return say(call, in, out);
	default:
		return -EINVAL;
	}
}
