// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "lab.h"

#define IN(p)	.in = (uintptr_t)(p), .in_size = sizeof(*(p))
#define OUT(p)	.out = (uintptr_t)(p), .out_size = (p) ? sizeof(*(p)) : 0

long lab_call(struct lab_call *call)
{
	unsigned long rax = LAB_LEAF, rcx = 0;

	asm volatile("cpuid" : "+a"(rax), "+b"(call), "+c"(rcx) : : "rdx", "memory");
	return rcx == LAB_ANSWER ? (long)rax : -ENODEV;
}

static int call_on(const char *target, int die, struct lab_call call)
{
	if (strlen(target) >= sizeof(call.target))
		return -ENOENT;
	memcpy(call.target, target, strlen(target));
	call.die = die;
	return lab_call(&call);
}

bool lab_present(void)
{
	return !lab_call(&(struct lab_call){ LAB_OP_HELLO });
}

int lab_boxes(const struct lab_box **boxes)
{
	static struct lab_box list[LAB_MAX_BOXES];
	static int count;

	*boxes = list;
	if (count <= 0)
		count = lab_call(&(struct lab_call){
			LAB_OP_BOXES, .out = (uintptr_t)list, .out_size = sizeof(list) });
	return count;
}

int lab_inject(const char *target, int die, const struct lab_packet *packet,
	       struct lab_sent *sent)
{
	return call_on(target, die, (struct lab_call){ LAB_OP_INJECT, IN(packet), OUT(sent) });
}

int lab_flow(const char *target, int die, const struct lab_packet *packet)
{
	return call_on(target, die, (struct lab_call){ LAB_OP_FLOW, IN(packet) });
}

int lab_flow_sent(int flow, struct lab_sent *sent)
{
	return lab_call(&(struct lab_call){ LAB_OP_FLOW_SENT, .arg = { flow }, OUT(sent) });
}

int lab_flow_stop(int flow, struct lab_sent *sent)
{
	return lab_call(&(struct lab_call){ LAB_OP_FLOW_STOP, .arg = { flow }, OUT(sent) });
}

int lab_peek(const char *target, int die, int reg, uint64_t *value)
{
	return call_on(target, die, (struct lab_call){ LAB_OP_PEEK, .arg = { reg }, OUT(value) });
}

int lab_poke(const char *target, int die, int reg, uint64_t value)
{
	return call_on(target, die, (struct lab_call){ LAB_OP_POKE, .arg = { reg, value } });
}

int lab_preset(const char *target, int die, uint64_t margin)
{
	return call_on(target, die, (struct lab_call){ LAB_OP_PRESET, .arg = { margin } });
}

int lab_freeze(const char *target, int die, bool frozen)
{
	return call_on(target, die, (struct lab_call){ LAB_OP_FREEZE, .arg = { frozen } });
}

int lab_tally(struct lab_tally *tally)
{
	return lab_call(&(struct lab_call){ LAB_OP_TALLY, OUT(tally) });
}

int lab_tally_reset(void)
{
	return lab_call(&(struct lab_call){ LAB_OP_TALLY_RESET });
}

int lab_say(const char *format, ...)
{
	char line[1024], error[LAB_TEXT] = "not in the lab";
	va_list args;
	int ret;

	va_start(args, format);
	ret = vsnprintf(line, sizeof(line), format, args);
	va_end(args);
	if (ret >= (int)sizeof(line))
		return -E2BIG;
	ret = lab_call(&(struct lab_call){
		LAB_OP_SAY, .in = (uintptr_t)line, .in_size = ret,
		.out = (uintptr_t)error, .out_size = sizeof(error) });
	if (ret < 0)
		fprintf(stderr, "lab: %s: %s\n", line, error);
	return ret;
}
