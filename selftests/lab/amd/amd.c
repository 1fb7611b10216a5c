// SPDX-License-Identifier: GPL-2.0-only
/*
 * The L3, data fabric and memory controller (UMC) counters of AMD's Zen. They are
 * boxes of the general model, described in "counters". This file adds what that
 * model lacks: CPUID, RDPMC, an L3 for each core complex, and the UMC's oddities.
 *
 *   amd fit complex=CORES fabric=COUNTERS umcs=N
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/exec-all.h"
#include "tcg/helper-tcg.h"

#include "amd.h"
#include "hooks.h"
#include "statement.h"

#define FEATURE_TOPOLOGY	BIT(22)
#define FEATURE_FABRIC_COUNTERS	BIT(24)
#define FEATURE_L3_COUNTERS	BIT(28)

#define LEAF_CACHES		0x8000001d
#define SUBLEAF_L3		3
#define SHARING_SHIFT		14
#define SHARING_BITS		12

#define LEAF_PERFMON		0x80000022
#define PERFMON_V2		BIT(0)
#define FABRIC_COUNTERS_SHIFT	10
#define UMC_COUNTERS_SHIFT	16

/* A counter's control is at an even MSR, and its value at the next. */
#define L3_MSRS			0xc0010230
#define L3_COUNTERS		6
#define L3_STEP			0x10000		/* from one complex's box to the next */
#define FABRIC_MSRS		0xc0010240
#define UMC_MSRS		0xc0010800
#define UMC_COUNTERS		4

/* The fabric's first four counters come before the L3's, and the others after them. */
#define RDPMC_FABRIC		6
#define RDPMC_L3		10
#define RDPMC_LENGTH		2

#define UMC_DIRECTIONS		MAKE_64BIT_MASK(8, 2)
#define UMC_SATURATED		MAKE_64BIT_MASK(0, 49)	/* all ones, and the overflow bit */
#define UMC_LARGEST		MAKE_64BIT_MASK(0, 48)

static uint64_t complex_cores, fabric_counters, umcs;

static bool is_l3(uint32_t msr)
{
	return complex_cores && msr - L3_MSRS < 2 * L3_COUNTERS;
}

static bool is_umc(uint32_t msr)
{
	return msr - UMC_MSRS < 2 * UMC_COUNTERS * umcs;
}

static uint32_t box_msr(CPUX86State *env, uint32_t msr)
{
	return is_l3(msr) ? msr + env_archcpu(env)->core_id / complex_cores * L3_STEP : msr;
}

/*
 * A UMC's two bits each leave out a direction, whereas the model's bits each let one in.
 * So 1 (reads) and 2 (writes) mean the same to both, and 0 and 3 change places.
 */
static uint64_t swap_directions(uint64_t control)
{
	uint64_t directions = control & UMC_DIRECTIONS;

	return !directions || directions == UMC_DIRECTIONS ? control ^ UMC_DIRECTIONS : control;
}

static uint64_t read_box(CPUX86State *env, uint32_t msr, uintptr_t ra)
{
	uint64_t value;

	if (model_rdmsr(env_archcpu(env)->socket_id, box_msr(env, msr), &value) != MSR_DONE)
		raise_exception_err_ra(env, EXCP0D_GPF, 0, ra);
	if (!is_umc(msr))
		return value;
	if (msr % 2 == 0)
		return swap_directions(value);
	return value > UMC_LARGEST ? UMC_SATURATED : value;
}

static bool read_msr(CPUX86State *env, uint32_t msr, uint64_t *value, uintptr_t ra)
{
	if (!is_l3(msr) && !is_umc(msr))
		return false;
	*value = read_box(env, msr, ra);
	return true;
}

static bool write_msr(CPUX86State *env, uint32_t msr, uint64_t value, uintptr_t ra)
{
	if (!is_l3(msr) && !is_umc(msr))
		return false;
	if (is_umc(msr) && msr % 2 == 0)
		value = swap_directions(value);
	if (model_wrmsr(env_archcpu(env)->socket_id, box_msr(env, msr), value) != MSR_DONE)
		raise_exception_err_ra(env, EXCP0D_GPF, 0, ra);
	return true;
}

void amd_rdpmc(CPUX86State *env, uintptr_t ra)
{
	uint32_t index = env->regs[R_ECX], counter = index - RDPMC_FABRIC;
	uint64_t value;

	if (!complex_cores)
		return;
	if (index >= RDPMC_L3)
		counter -= L3_COUNTERS;
	if (index - RDPMC_L3 < L3_COUNTERS)
		value = read_box(env, L3_MSRS + 2 * (index - RDPMC_L3) + 1, ra);
	else if (counter < fabric_counters)
		value = read_box(env, FABRIC_MSRS + 2 * counter + 1, ra);
	else
		raise_exception_err_ra(env, EXCP0D_GPF, 0, ra);
	env->regs[R_EAX] = (uint32_t)value;
	env->regs[R_EDX] = value >> 32;
	env->eip += RDPMC_LENGTH;
	cpu_loop_exit(env_cpu(env));
}

static bool identify(CPUX86State *env)
{
	uint32_t leaf = env->regs[R_EAX], subleaf = env->regs[R_ECX], a, b, c = 0, d = 0;

	if (!complex_cores)
		return false;
	env->features[FEAT_8000_0001_ECX] |= FEATURE_TOPOLOGY | FEATURE_FABRIC_COUNTERS |
					     FEATURE_L3_COUNTERS;
	if (leaf == LEAF_CACHES && subleaf == SUBLEAF_L3) {
		cpu_x86_cpuid(env, leaf, subleaf, &a, &b, &c, &d);
		a = deposit32(a, SHARING_SHIFT, SHARING_BITS, complex_cores - 1);
	} else if (leaf == LEAF_PERFMON && umcs) {
		a = PERFMON_V2;
		b = fabric_counters << FABRIC_COUNTERS_SHIFT |
		    umcs * UMC_COUNTERS << UMC_COUNTERS_SHIFT;
		c = MAKE_64BIT_MASK(0, umcs);
	} else {
		return false;
	}
	env->regs[R_EAX] = a;
	env->regs[R_EBX] = b;
	env->regs[R_ECX] = c;
	env->regs[R_EDX] = d;
	return true;
}

static bool say(char **words, char **error)
{
	static const char *const verbs[] = { "fit", NULL };
	struct statement s;

	if (g_strcmp0(words[0], "amd"))
		return false;
	statement_parse(&s, words + 1);
	next_choice(&s, verbs);
	complex_cores = take_number(&s, "complex", 1);
	fabric_counters = take_number(&s, "fabric", 4);
	umcs = take_number(&s, "umcs", 0);
	if (!is_power_of_2(complex_cores))
		fail(&s, "the cores of a complex must be a power of two");
	*error = statement_finish(&s);
	return true;
}

static void add_amd(void)
{
	static struct lab_extension amd = {
		.rdmsr = read_msr,
		.wrmsr = write_msr,
		.cpuid = identify,
		.statement = say,
	};

	lab_extend(&amd);
}
type_init(add_amd);
