// SPDX-License-Identifier: GPL-2.0-only
/*
 * AMD's instruction-based sampling of ops: CPUID, MSRs, extended LVT and NMI.
 * The model does not know what a sample means. It hands out the values of
 * IbsOpData2 and IbsOpData3 that a script gives it, one entry a period.
 *
 *   ibs fit CAPS			the machine has IBS, with these capabilities
 *   ibs sample CPU DATA2 DATA3 [count=N]	add to a CPU's script
 *   ibs play CPU [rate=N] [loop=1]	dispatch N ops a microsecond until the script
 *					ends, or go round it for ever
 *   ibs clear CPU			stop, and drop the script
 *   ibs power-cycle CPU			lose the control register, as in suspend to RAM
 *   ibs expect CPU [enabled=N] [left=N] [writes=N]	fails unless these hold
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "qemu/main-loop.h"
#include "qemu/seqlock.h"
#include "qemu/timer.h"
#include "system/cpu-timers.h"
#include "system/cpu-timers-internal.h"
#include "tcg/helper-tcg.h"

#include "hooks.h"
#include "ibs.h"
#include "statement.h"

#define LEAF_IBS		0x8000001b

#define CAP_CURRENT_COUNT	BIT(3)
#define CAP_OP_COUNTING		BIT(4)
#define CAP_BRANCH_TARGET	BIT(5)
#define CAP_LONG_COUNTS		BIT(6)
#define CAP_FETCH_EXTENDED	BIT(9)
#define CAP_ZEN4		BIT(11)

#define FIRST_MSR		0xc0011030
enum {
	FETCH_CTL, FETCH_LINEAR, FETCH_PHYSICAL,
	OP_CTL, OP_RIP, OP_DATA, OP_DATA2, OP_DATA3, DC_LINEAR, DC_PHYSICAL,
	IBS_CTL, BRANCH_TARGET, FETCH_EXTENDED,
	MSRS
};

/* OP_CTL */
#define MAX_COUNT_LOW		MAKE_64BIT_MASK(0, 16)		/* in units of 16 */
#define L3_MISS_ONLY		BIT_ULL(16)
#define ENABLE			BIT_ULL(17)
#define VALID			BIT_ULL(18)
#define COUNT_OPS		BIT_ULL(19)
#define MAX_COUNT_HIGH		MAKE_64BIT_MASK(20, 7)
#define COUNT_LOW		MAKE_64BIT_MASK(32, 20)
#define COUNT_HIGH		MAKE_64BIT_MASK(52, 7)

/* A cycle is not an op, so a driver that counts the wrong one gets a wrong estimate. */
#define CYCLES_PER_OP		2

#define FIRST_LVT		0x50
#define LVTS			4
#define IBS_LVT			1
#define IBS_LVT_VALID		BIT(8)
#define LVT_MASKED		BIT(16)
#define LVT_TYPE		MAKE_64BIT_MASK(8, 3)
#define LVT_NMI			(4 << 8)

struct sample {
	uint64_t data2, data3;
};

static struct sampler {
	CPUState *cpu;
	uint64_t msr[MSRS];
	uint32_t lvt[LVTS];
	uint64_t writes;

	QEMUTimer *timer;
	uint64_t count, counted_at;

	GArray *script;
	guint next;
	uint64_t rate;
	bool loop;
} samplers[LAB_MAX_SLOTS];

static uint32_t caps;

static uint64_t max_count(const struct sampler *s)
{
	return (s->msr[OP_CTL] & MAX_COUNT_LOW) << 4 | (s->msr[OP_CTL] & MAX_COUNT_HIGH);
}

/* Counts a microsecond, or 0 while the counter stands still. */
static uint64_t speed(const struct sampler *s)
{
	uint64_t control = s->msr[OP_CTL];

	if ((control & (ENABLE | VALID)) != ENABLE || !max_count(s) || s->next >= s->script->len)
		return 0;
	return s->rate * (control & COUNT_OPS ? 1 : CYCLES_PER_OP);
}

/* Every change to a sampler lies between catch_up() and set_timer(). */
static void catch_up(struct sampler *s)
{
	uint64_t now = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);

	if (speed(s))
		s->count = MIN(s->count + (now - s->counted_at) * speed(s) / 1000, max_count(s));
	s->counted_at = now;
}

static void set_timer(struct sampler *s)
{
	uint64_t left = max_count(s) - MIN(s->count, max_count(s));

	if (speed(s))
		timer_mod(s->timer, s->counted_at + DIV_ROUND_UP(left * 1000, speed(s)));
	else
		timer_del(s->timer);
}

static void tag_op(void *opaque)
{
	struct sampler *s = opaque;
	const struct sample *sample = &g_array_index(s->script, struct sample, s->next);

	s->msr[OP_RIP] = cpu_env(s->cpu)->eip;
	s->msr[OP_DATA2] = sample->data2;
	s->msr[OP_DATA3] = sample->data3;
	s->msr[OP_CTL] |= VALID;
	/* The hardware leaves noise in the low seven bits. */
	s->count = s->next * 37 % 128;
	if (++s->next == s->script->len && s->loop)
		s->next = 0;

	if ((s->lvt[IBS_LVT] & (LVT_MASKED | LVT_TYPE)) == LVT_NMI)
		cpu_interrupt(s->cpu, CPU_INTERRUPT_NMI);
}

static struct sampler *sampler_of(CPUState *cpu)
{
	struct sampler *s = &samplers[cpu->cpu_index];

	if (!s->cpu) {
		s->cpu = cpu;
		s->timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, tag_op, s);
		s->script = g_array_new(false, false, sizeof(struct sample));
		s->msr[IBS_CTL] = IBS_LVT_VALID | IBS_LVT;
	}
	return s;
}

void ibs_cpu_reset(CPUState *cpu)
{
	struct sampler *s = sampler_of(cpu);

	for (int i = 0; i < LVTS; i++)
		s->lvt[i] = LVT_MASKED;
	s->msr[OP_CTL] = 0;
	timer_del(s->timer);
}

/*
 * On AMD, Linux times the APIC timer by spinning for 100 ms, and each PAUSE is
 * slow to emulate. Letting one last a microsecond saves most of a boot's cost.
 */
void ibs_pause(void)
{
	if (!caps)
		return;
	seqlock_write_lock(&timers_state.vm_clock_seqlock, &timers_state.vm_clock_lock);
	qatomic_set_i64(&timers_state.qemu_icount_bias, timers_state.qemu_icount_bias + 1000);
	seqlock_write_unlock(&timers_state.vm_clock_seqlock, &timers_state.vm_clock_lock);
}

static bool is_lvt(int index)
{
	return caps && index >= FIRST_LVT && index < FIRST_LVT + LVTS;
}

bool ibs_lvt_read(CPUState *cpu, int index, uint32_t *value)
{
	if (is_lvt(index))
		*value = sampler_of(cpu)->lvt[index - FIRST_LVT];
	return is_lvt(index);
}

bool ibs_lvt_write(CPUState *cpu, int index, uint32_t value)
{
	if (is_lvt(index))
		sampler_of(cpu)->lvt[index - FIRST_LVT] = value;
	return is_lvt(index);
}

static uint64_t with_cap(uint32_t cap, uint64_t bits)
{
	return caps & cap ? bits : 0;
}

static uint64_t count_bits(void)
{
	return with_cap(CAP_CURRENT_COUNT, COUNT_LOW) | with_cap(CAP_LONG_COUNTS, COUNT_HIGH);
}

static uint64_t control_bits(void)
{
	return MAX_COUNT_LOW | ENABLE | VALID | count_bits() | with_cap(CAP_ZEN4, L3_MISS_ONLY) |
	       with_cap(CAP_OP_COUNTING, COUNT_OPS) | with_cap(CAP_LONG_COUNTS, MAX_COUNT_HIGH);
}

/* Faults if the register is one that these capabilities leave out. */
static bool is_ibs_msr(CPUX86State *env, uint32_t reg, uintptr_t ra)
{
	if ((reg == BRANCH_TARGET && caps && !(caps & CAP_BRANCH_TARGET)) ||
	    (reg == FETCH_EXTENDED && caps && !(caps & CAP_FETCH_EXTENDED)))
		raise_exception_err_ra(env, EXCP0D_GPF, 0, ra);
	return caps && reg < MSRS;
}

static bool read_msr(CPUX86State *env, uint32_t msr, uint64_t *value, uintptr_t ra)
{
	uint32_t reg = msr - FIRST_MSR;
	struct sampler *s;

	if (!is_ibs_msr(env, reg, ra))
		return false;

	BQL_LOCK_GUARD();
	s = sampler_of(env_cpu(env));
	*value = s->msr[reg];
	if (reg == OP_CTL) {
		catch_up(s);
		*value |= s->count << 32 & count_bits();
	}
	return true;
}

static bool write_msr(CPUX86State *env, uint32_t msr, uint64_t value, uintptr_t ra)
{
	uint32_t reg = msr - FIRST_MSR;
	struct sampler *s;

	if (!is_ibs_msr(env, reg, ra))
		return false;
	if (reg == IBS_CTL || (reg == OP_CTL && (value & ~control_bits())))
		raise_exception_err_ra(env, EXCP0D_GPF, 0, ra);

	BQL_LOCK_GUARD();
	s = sampler_of(env_cpu(env));
	s->writes++;
	catch_up(s);
	s->msr[reg] = value;
	if (reg == OP_CTL) {
		s->msr[reg] &= ~count_bits();
		s->count = value >> 32;
	}
	set_timer(s);
	return true;
}

/* QEMU answers the leaf of features itself, so that other extensions can add to it too. */
static bool identify(CPUX86State *env)
{
	if (caps)
		env->features[FEAT_8000_0001_ECX] |= CPUID_EXT3_IBS;
	if (!caps || (uint32_t)env->regs[R_EAX] != LEAF_IBS)
		return false;
	env->regs[R_EAX] = caps;
	env->regs[R_EBX] = 0;
	env->regs[R_ECX] = 0;
	env->regs[R_EDX] = 0;
	return true;
}

static void say_sample(struct statement *st, struct sampler *s)
{
	uint64_t count = take_number(st, "count", 1);
	struct sample sample;

	sample.data2 = next_number(st);
	sample.data3 = next_number(st);
	while (statement_ok(st) && count--)
		g_array_append_val(s->script, sample);
}

static void say_play(struct statement *st, struct sampler *s)
{
	uint64_t rate = take_number(st, "rate", 1000), loop = take_number(st, "loop", 0);

	if (statement_ok(st)) {
		s->rate = rate;
		s->loop = loop;
	}
}

static void expect(struct statement *st, const char *key, uint64_t actual)
{
	if (take_number(st, key, actual) != actual)
		fail(st, "%s is %" PRIu64, key, actual);
}

enum verb { FIT, SAMPLE, PLAY, CLEAR, POWER_CYCLE, EXPECT };

static void say_to_cpu(struct statement *st, enum verb verb)
{
	CPUState *cpu = qemu_get_cpu(next_number(st));
	struct sampler *s;

	if (!caps || !cpu) {
		fail(st, "no such CPU with IBS");
		return;
	}

	BQL_LOCK_GUARD();
	s = sampler_of(cpu);
	catch_up(s);
	if (verb == SAMPLE) {
		say_sample(st, s);
	} else if (verb == PLAY) {
		say_play(st, s);
	} else if (verb == EXPECT) {
		expect(st, "enabled", !!(s->msr[OP_CTL] & ENABLE));
		expect(st, "left", s->script->len - s->next);
		expect(st, "writes", s->writes);
	} else if (verb == CLEAR && statement_ok(st)) {
		g_array_set_size(s->script, 0);
		s->next = 0;
		s->rate = 0;
	} else if (verb == POWER_CYCLE && statement_ok(st)) {
		s->msr[OP_CTL] = 0;
	}
	set_timer(s);
}

static bool say(char **words, char **error)
{
	static const char *const verbs[] = {
		"fit", "sample", "play", "clear", "power-cycle", "expect", NULL
	};
	struct statement st;
	enum verb verb;

	if (g_strcmp0(words[0], "ibs"))
		return false;

	statement_parse(&st, words + 1);
	verb = next_choice(&st, verbs);
	if (verb != FIT)
		say_to_cpu(&st, verb);
	else if (!st.error)
		caps = next_number(&st);
	*error = statement_finish(&st);
	return true;
}

static void add_ibs(void)
{
	static struct lab_extension ibs = {
		.rdmsr = read_msr,
		.wrmsr = write_msr,
		.cpuid = identify,
		.statement = say,
	};

	lab_extend(&ibs);
}
type_init(add_ibs);
