// SPDX-License-Identifier: GPL-2.0-only
#include <err.h>
#include <errno.h>
#include <linux/bpf.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "bpf_reader.h"

/* A request is a system call that Linux does not have: this number plus the event's index. */
#define FIRST_REQUEST	0x7000

#define INSN(op, dst, src, offset, value)	{ op, BPF_REG_##dst, BPF_REG_##src, offset, value }
#define WITH_VALUE(op, dst, value)	INSN(BPF_ALU64 | BPF_##op | BPF_K, dst, 0, 0, value)
#define WITH_REGISTER(op, dst, src)	INSN(BPF_ALU64 | BPF_##op | BPF_X, dst, src, 0, 0)
#define LOAD(dst, src, offset)		INSN(BPF_LDX | BPF_MEM | BPF_DW, dst, src, offset, 0)
#define STORE(dst, src)			INSN(BPF_STX | BPF_MEM | BPF_DW, dst, src, 0, 0)
#define ATOMIC_ADD(dst, src)		INSN(BPF_STX | BPF_XADD | BPF_DW, dst, src, 0, 0)
#define CALL(helper)			INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_##helper)
#define RETURN				WITH_VALUE(MOV, 0, 0), INSN(BPF_JMP | BPF_EXIT, 0, 0, 0, 0)
/* The jump passes over the two instructions of RETURN. */
#define RETURN_UNLESS(op, reg, value)	INSN(BPF_JMP | BPF_##op | BPF_K, reg, 0, 2, value), RETURN
#define ADDRESS(dst, kind, map, offset) \
	{ BPF_LD | BPF_IMM | BPF_DW, BPF_REG_##dst, kind, 0, map }, { .imm = offset }
#define EVENTS(dst)			ADDRESS(dst, BPF_PSEUDO_MAP_FD, events_map, 0)
#define SHARED(dst, offset)		ADDRESS(dst, BPF_PSEUDO_MAP_VALUE, shared_map, offset)

const char *const bpf_reader_tracepoints[] = {
	"hrtimer_start", "hrtimer_cancel", "sched_switch", "sched_waking", "workqueue_queue_work",
	NULL
};

#define TRACEPOINTS (sizeof(bpf_reader_tracepoints) / sizeof(*bpf_reader_tracepoints) - 1)

static struct shared {
	struct answer {
		int64_t error;
		struct bpf_perf_event_value value;
	} answers[BPF_READER_EVENTS];
	uint64_t hits[TRACEPOINTS];
} *shared;

static int events_map, shared_map;

static int bpf(enum bpf_cmd command, union bpf_attr *attr, const char *what)
{
	int result = syscall(SYS_bpf, command, attr, sizeof(*attr));

	if (result < 0)
		err(1, "BPF: %s", what);
	return result;
}

/* The kernel demands zeros in the rest of each attribute, which only a static union assures. */
static int create_map(enum bpf_map_type type, int value_size, int entries, int flags)
{
	static union bpf_attr attr;

	attr.map_type = type;
	attr.key_size = sizeof(int);
	attr.value_size = value_size;
	attr.max_entries = entries;
	attr.map_flags = flags;
	return bpf(BPF_MAP_CREATE, &attr, "creating a map");
}

static void attach(const char *tracepoint, const struct bpf_insn *program, size_t size)
{
	static union bpf_attr load, open;

	load.prog_type = BPF_PROG_TYPE_RAW_TRACEPOINT;
	load.insns = (uintptr_t)program;
	load.insn_cnt = size / sizeof(*program);
	load.license = (uintptr_t)"GPL";
	open.raw_tracepoint.name = (uintptr_t)tracepoint;
	open.raw_tracepoint.prog_fd = bpf(BPF_PROG_LOAD, &load, "loading a program");
	bpf(BPF_RAW_TRACEPOINT_OPEN, &open, tracepoint);
}

static void read_at_tracepoint(int number)
{
	const int size = sizeof(struct bpf_perf_event_value);
	const struct bpf_insn program[] = {
		CALL(get_prandom_u32),
		WITH_VALUE(MOD, 0, BPF_READER_EVENTS),

		EVENTS(1),
		WITH_REGISTER(MOV, 2, 0),
		WITH_REGISTER(MOV, 3, 10),	/* the frame pointer */
		WITH_VALUE(ADD, 3, -size),
		WITH_VALUE(MOV, 4, size),
		CALL(perf_event_read_value),
		RETURN_UNLESS(JEQ, 0, 0),

		SHARED(1, offsetof(struct shared, hits[number])),
		WITH_VALUE(MOV, 2, 1),
		ATOMIC_ADD(1, 2),
		RETURN,
	};

	attach(bpf_reader_tracepoints[number], program, sizeof(program));
}

static void read_on_request(void)
{
	const struct bpf_insn program[] = {
		LOAD(2, 1, sizeof(uint64_t)),	/* the second argument: the call's number */
		WITH_VALUE(SUB, 2, FIRST_REQUEST),
		RETURN_UNLESS(JLT, 2, BPF_READER_EVENTS),

		WITH_REGISTER(MOV, 3, 2),
		WITH_VALUE(MUL, 3, sizeof(struct answer)),
		SHARED(6, offsetof(struct shared, answers)),
		WITH_REGISTER(ADD, 6, 3),

		EVENTS(1),
		WITH_REGISTER(MOV, 3, 6),
		WITH_VALUE(ADD, 3, offsetof(struct answer, value)),
		WITH_VALUE(MOV, 4, sizeof(struct bpf_perf_event_value)),
		CALL(perf_event_read_value),
		STORE(6, 0),
		RETURN,
	};

	attach("sys_enter", program, sizeof(program));
}

void bpf_reader_start(void)
{
	events_map = create_map(BPF_MAP_TYPE_PERF_EVENT_ARRAY, sizeof(int), BPF_READER_EVENTS, 0);
	shared_map = create_map(BPF_MAP_TYPE_ARRAY, sizeof(*shared), 1, BPF_F_MMAPABLE);
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED, shared_map, 0);
	if (shared == MAP_FAILED)
		err(1, "BPF: mapping the answers");
	read_on_request();
	for (int number = 0; number < TRACEPOINTS; number++)
		read_at_tracepoint(number);
}

void bpf_reader_watch(int index, int fd)
{
	static union bpf_attr attr;

	attr.map_fd = events_map;
	attr.key = (uintptr_t)&index;
	attr.value = (uintptr_t)&fd;
	bpf(BPF_MAP_UPDATE_ELEM, &attr, "watching an event");
}

int bpf_reader_read(int index, struct reading *reading)
{
	struct answer *answer = &shared->answers[index];

	answer->error = -ENOMSG;
	syscall(FIRST_REQUEST + index);
	*reading = (struct reading){
		answer->value.counter, answer->value.enabled, answer->value.running
	};
	return answer->error;
}

uint64_t bpf_reader_hits(int tracepoint)
{
	return shared->hits[tracepoint];
}
