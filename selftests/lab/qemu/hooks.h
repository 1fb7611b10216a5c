/* SPDX-License-Identifier: GPL-2.0-only */
/* What QEMU's own files call, once the edits in "hooks" are made. */
#ifndef LAB_HOOKS_H
#define LAB_HOOKS_H

#define LAB_MAX_SLOTS		1024	/* fitted cores, booted or not */
#define LAB_PORT_ADDRESS(cf8)	(((cf8) & 0xffff00) << 4 | ((cf8) & 0xff))

struct Aml;
struct lab_call;

extern uint64_t lab_retired[LAB_MAX_SLOTS];

bool lab_rdmsr(CPUArchState *env, uint64_t *value, uintptr_t ra);
bool lab_wrmsr(CPUArchState *env, uint64_t value, uintptr_t ra);
bool lab_cpuid(CPUArchState *env, uintptr_t ra);
void lab_ipi(CPUState *target, int vector);

bool lab_config_read(uint64_t address, unsigned int size, uint32_t *value);
bool lab_config_write(uint64_t address, unsigned int size, uint32_t value);
int lab_last_plain_bus(void);
void lab_describe_buses(struct Aml *dsdt);

/*
 * A model of something other than uncore boxes. It registers from a constructor,
 * and is asked first. Each member may be NULL, and returns whether it dealt with
 * the matter. An MSR access faults by raise_exception_err_ra(env, EXCP0D_GPF, 0, ra).
 */
struct lab_extension {
	bool (*rdmsr)(CPUArchState *env, uint32_t msr, uint64_t *value, uintptr_t ra);
	bool (*wrmsr)(CPUArchState *env, uint32_t msr, uint64_t value, uintptr_t ra);
	bool (*cpuid)(CPUArchState *env);
	bool (*config_read)(uint64_t address, unsigned int size, uint32_t *value);
	bool (*config_write)(uint64_t address, unsigned int size, uint32_t value);
	/* A line of the description or of "labctl say". *error is from g_malloc(). */
	bool (*statement)(char **words, char **error);
	bool (*call)(const struct lab_call *call, const void *in, void *out, long *result);
	struct lab_extension *next;
};

extern struct lab_extension *lab_extensions;

void lab_extend(struct lab_extension *extension);

#define lab_extension_handles(hook, ...) ({					\
	struct lab_extension *each = lab_extensions;				\
										\
	while (each && !(each->hook && each->hook(__VA_ARGS__)))		\
		each = each->next;						\
	!!each;									\
})

/* The instructions that this CPU has run, to within a translation block. */
uint64_t lab_cpu_instructions(CPUState *cpu);

/* Ends the emulator, leaving the token by which a guest passes. */
void lab_exit(int status);

#endif
