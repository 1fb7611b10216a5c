// SPDX-License-Identifier: GPL-2.0-only
/*
 * The model's side of the processor: MSRs, the guest's calls, IPIs and the interrupt flag.
 *
 * CPUs may run in parallel, so the model is entered only under QEMU's big lock. QEMU holds
 * that lock for MMIO and configuration space, and drops it if an access raises an exception.
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/exec-all.h"
#include "exec/helper-proto.h"
#include "qemu/main-loop.h"
#include "qemu/timer.h"
#include "system/cpu-timers.h"
#include "tcg/helper-tcg.h"

#include "hooks.h"
#include "model.h"

/* Linux's vectors for smp_call_function(). */
#define CALL_SINGLE_VECTOR	0xfb
#define CALL_VECTOR		0xfc

#define CPUID_TSC		0x15
#define CPUID_FREQUENCY		0x16
#define CLOCK_MHZ		1000	/* of the TSC and the APIC timer */

uint64_t lab_retired[LAB_MAX_SLOTS];

static struct stretch {
	bool off;
	uint64_t start, accesses;
} stretches[LAB_MAX_SLOTS];

uint64_t host_ns(void)
{
	return qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
}

uint64_t host_instructions(void)
{
	return icount_get_raw();
}

uint64_t lab_cpu_instructions(CPUState *cpu)
{
	return lab_retired[cpu->cpu_index] + cpu->icount_budget -
	       cpu->neg.icount_decr.u16.low - cpu->icount_extra;
}

/* Linux numbers the CPUs that are present, in order. */
static int linux_cpu(const CPUState *cpu)
{
	CPUState *other;
	int number = 0;

	CPU_FOREACH(other)
		number += other->cpu_index < cpu->cpu_index;
	return MIN(number, LAB_MAX_CPUS - 1);
}

void helper_lab_irq_flag(CPUX86State *env)
{
	CPUState *cpu = env_cpu(env);
	struct stretch *stretch = &stretches[cpu->cpu_index];
	struct lab_tally *tally = &model.tally;
	bool off = !(env->eflags & IF_MASK);

	if (off == stretch->off)
		return;
	if (stretch->accesses) {
		BQL_LOCK_GUARD();
		tally->irq_off_accesses = MAX(tally->irq_off_accesses, stretch->accesses);
		tally->irq_off_instructions = MAX(tally->irq_off_instructions,
						  lab_cpu_instructions(cpu) - stretch->start);
	}
	*stretch = (struct stretch){ .off = off, .start = lab_cpu_instructions(cpu) };
}

void host_note_access(void)
{
	struct stretch *stretch = &stretches[current_cpu->cpu_index];

	model.tally.cpu_accesses[linux_cpu(current_cpu)]++;
	helper_lab_irq_flag(cpu_env(current_cpu));
	stretch->accesses += stretch->off;
}

void lab_ipi(CPUState *target, int vector)
{
	bool call = vector == CALL_SINGLE_VECTOR || vector == CALL_VECTOR;
	int cpu = linux_cpu(target);

	BQL_LOCK_GUARD();
	model.tally.ipis++;
	model.tally.cpu_ipis[cpu]++;
	model.tally.call_ipis += call;
	model.tally.cpu_call_ipis[cpu] += call;
}

static int die_of(CPUX86State *env)
{
	X86CPU *cpu = env_archcpu(env);

	return (cpu->socket_id * env->topo_info.dies_per_pkg + cpu->die_id) % LAB_MAX_DIES;
}

static bool msr_done(CPUX86State *env, enum msr_result result, uintptr_t ra)
{
	if (result == MSR_FAULT)
		raise_exception_err_ra(env, EXCP0D_GPF, 0, ra);
	return result == MSR_DONE;
}

bool lab_rdmsr(CPUX86State *env, uint64_t *value, uintptr_t ra)
{
	uint32_t msr = env->regs[R_ECX];

	BQL_LOCK_GUARD();
	return lab_extension_handles(rdmsr, env, msr, value, ra) ||
	       msr_done(env, model_rdmsr(die_of(env), msr, value), ra);
}

bool lab_wrmsr(CPUX86State *env, uint64_t value, uintptr_t ra)
{
	uint32_t msr = env->regs[R_ECX];

	BQL_LOCK_GUARD();
	return lab_extension_handles(wrmsr, env, msr, value, ra) ||
	       msr_done(env, model_wrmsr(die_of(env), msr, value), ra);
}

/* A missing page faults in the guest, which then repeats the call. NULL @data only probes. */
static void copy_guest(CPUX86State *env, uint64_t address, void *data, uint64_t size,
		       MMUAccessType access, uintptr_t ra)
{
	int mmu = cpu_mmu_index(env_cpu(env), false);

	for (uint64_t done = 0, part; done < size; done += part) {
		void *page;

		part = MIN(size - done, -((address + done) | TARGET_PAGE_MASK));
		page = probe_access(env, address + done, part, access, mmu, ra);
		if (!page)
			raise_exception_err_ra(env, EXCP0D_GPF, 0, ra);
		if (data && access == MMU_DATA_STORE)
			memcpy(page, data + done, part);
		else if (data)
			memcpy(data + done, page, part);
	}
}

static long guest_call(CPUX86State *env, uintptr_t ra)
{
	static uint64_t in[LAB_MAX_BUFFER / 8], out[LAB_MAX_BUFFER / 8];
	struct lab_call call;
	long result;

	copy_guest(env, env->regs[R_EBX], &call, sizeof(call), MMU_DATA_LOAD, ra);
	call.target[sizeof(call.target) - 1] = '\0';
	if (call.in_size > sizeof(in) || call.out_size > sizeof(out))
		return -E2BIG;
	/* Take every page fault before anything changes. */
	copy_guest(env, call.in, in, call.in_size, MMU_DATA_LOAD, ra);
	copy_guest(env, call.out, NULL, call.out_size, MMU_DATA_STORE, ra);
	memset(out, 0, call.out_size);

	if (call.op == LAB_OP_EXIT)
		lab_exit(call.arg[0]);
	if (call.op == LAB_OP_PRINT)
		return qemu_write_full(call.arg[0] == STDOUT_FILENO ? STDOUT_FILENO : STDERR_FILENO,
				       in, call.in_size);
	if (!lab_extension_handles(call, &call, in, out, &result))
		result = model_call(&call, in, out);
	copy_guest(env, call.out, out, call.out_size, MMU_DATA_STORE, ra);
	return result;
}

static bool answer(CPUX86State *env, uint64_t a, uint64_t b, uint64_t c)
{
	env->regs[R_EAX] = a;
	env->regs[R_EBX] = b;
	env->regs[R_ECX] = c;
	env->regs[R_EDX] = 0;
	return true;
}

bool lab_cpuid(CPUX86State *env, uintptr_t ra)
{
	uint32_t leaf = env->regs[R_EAX];

	BQL_LOCK_GUARD();
	if (leaf == LAB_LEAF)
		return answer(env, guest_call(env, ra), 0, LAB_ANSWER);
	/* Stating the clocks spares the guest from timing them in busy loops. */
	if (leaf == CPUID_TSC && leaf <= env->cpuid_level)
		return answer(env, 1, 1, CLOCK_MHZ * 1000000);
	if (leaf == CPUID_FREQUENCY && leaf <= env->cpuid_level)
		return answer(env, CLOCK_MHZ, CLOCK_MHZ, 100);
	return lab_extension_handles(cpuid, env);
}
