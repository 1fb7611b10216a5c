// SPDX-License-Identifier: GPL-2.0-only
/* The lab's model, for shell scripts. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lab.h"

#define ARRAY_SIZE(a) (sizeof(a) / sizeof((a)[0]))

static const char usage[] =
	"usage: labctl present\n"
	"       labctl boxes [TARGET] [die=N]\n"
	"       labctl inject TARGET CONFIG COUNT [PACKET...] [after=READS] [by=die|box]\n"
	"       labctl flow TARGET CONFIG COUNT-A-SECOND [PACKET...]\n"
	"       labctl sent|stop FLOW [by=die|box]\n"
	"       labctl peek TARGET REGISTER [die=N]\n"
	"       labctl poke TARGET REGISTER VALUE [die=N]\n"
	"       labctl registers TARGET [die=N]\n"
	"       labctl preset TARGET MARGIN [die=N]\n"
	"       labctl freeze|thaw TARGET|global [die=N]\n"
	"       labctl tally [NAME]\n"
	"       labctl reset\n"
	"       labctl say STATEMENT...\n"
	"TARGET: all, a type (imc) or a box (uncore_imc_0)\n"
	"PACKET: die=N attr0=BITS attr1=BITS exact even\n"
	"REGISTER: box global fixed_ctl fixed_ctr filterN ctlN ctrN";

static struct lab_packet packet;
static struct lab_sent sent;
static int die = LAB_ALL_DIES;
static const char *by = "";

static uint64_t number(const char *text)
{
	uint64_t value;
	char *end;

	errno = 0;
	value = strtoull(text, &end, 0);
	if (errno || end == text || *end)
		errx(2, "'%s' is not an integer", text);
	return value;
}

static int checked(int ret)
{
	if (ret == -ENODEV)
		errx(1, "not in the lab");
	if (ret == -ENOENT)
		errx(1, "no such box, register or flow");
	if (ret < 0)
		errx(1, "%s", strerror(-ret));
	return ret;
}

static bool take_option(const char *word)
{
	if (!strcmp(word, "exact"))
		packet.flags |= LAB_EXACT;
	else if (!strcmp(word, "even"))
		packet.flags |= LAB_EVEN;
	else if (!strcmp(word, "by=die") || !strcmp(word, "by=box"))
		by = word + 3;
	else if (!strncmp(word, "die=", 4))
		die = number(word + 4);
	else if (!strncmp(word, "attr0=", 6) || !strncmp(word, "attr1=", 6))
		packet.attr[word[4] - '0'] = number(word + 6);
	else if (!strncmp(word, "after=", 6))
		packet.after_reads = number(word + 6);
	else
		return false;
	return true;
}

static const char *register_name(int reg)
{
	static const char *const plain[] = { "box", "global", "fixed_ctl", "fixed_ctr" };
	static char name[24];

	if (reg < LAB_REG_FILTER)
		return plain[reg];
	if (reg < LAB_REG_CTL)
		sprintf(name, "filter%d", reg - LAB_REG_FILTER);
	else if (reg < LAB_REG_CTR)
		sprintf(name, "ctl%d", reg - LAB_REG_CTL);
	else
		sprintf(name, "ctr%d", reg - LAB_REG_CTR);
	return name;
}

static int register_number(const char *name)
{
	for (int reg = 0; reg < LAB_REG_END; reg++)
		if (!strcmp(name, register_name(reg)))
			return reg;
	errx(2, "no register '%s'", name);
}

static void each_box(const char *target, void (*show)(const struct lab_box *box))
{
	const struct lab_box *boxes;
	int count = checked(lab_boxes(&boxes)), shown = 0;

	for (const struct lab_box *box = boxes; box < boxes + count; box++) {
		if (die != LAB_ALL_DIES && die != box->die)
			continue;
		if (strcmp(target, "all") && strcmp(target, box->type) && strcmp(target, box->name))
			continue;
		show(box);
		shown++;
	}
	checked(shown ? 0 : -ENOENT);
}

static void show_box(const struct lab_box *box)
{
	static const char *const spaces[] = { "msr", "mmio", "pci" };

	printf("%s %s %d %d %s %#" PRIx64 " %d %d\n", box->name, box->type, box->die, box->cpu,
	       spaces[box->space], box->address, box->counters, box->width);
}

static void show_registers(const struct lab_box *box)
{
	uint64_t value;

	for (int reg = 0; reg < LAB_REG_END; reg++)
		if (!lab_peek(box->name, box->die, reg, &value))
			printf("%s %d %s 0x%" PRIx64 "\n", box->name, box->die, register_name(reg),
			       value);
}

static void show_sent(void)
{
	const struct lab_box *boxes;
	int count;

	if (!*by) {
		printf("%" PRIu64 "\n", sent.total);
		return;
	}
	count = checked(lab_boxes(&boxes));
	if (!strcmp(by, "die")) {
		for (int i = 0; i <= boxes[count - 1].die; i++)
			printf("%d %" PRIu64 "\n", i, sent.die[i]);
		return;
	}
	for (int i = 0; i < count; i++)
		if (sent.box[i])
			printf("%s %d %" PRIu64 "\n", boxes[i].name, boxes[i].die, sent.box[i]);
}

static void do_present(char **args)
{
	exit(!lab_present());
}

static void do_boxes(char **args)
{
	each_box(args[0] ?: "all", show_box);
}

static void do_registers(char **args)
{
	each_box(args[0], show_registers);
}

static void do_inject(char **args)
{
	packet.config = number(args[1]);
	packet.count = number(args[2]);
	checked(lab_inject(args[0], die, &packet, &sent));
	show_sent();
}

static void do_flow(char **args)
{
	packet.config = number(args[1]);
	packet.count = number(args[2]);
	printf("%d\n", checked(lab_flow(args[0], die, &packet)));
}

static void do_sent(char **args)
{
	checked(lab_flow_sent(number(args[0]), &sent));
	show_sent();
}

static void do_stop(char **args)
{
	checked(lab_flow_stop(number(args[0]), &sent));
	show_sent();
}

static void do_peek(char **args)
{
	uint64_t value;

	checked(lab_peek(args[0], die, register_number(args[1]), &value));
	printf("0x%" PRIx64 "\n", value);
}

static void do_poke(char **args)
{
	checked(lab_poke(args[0], die, register_number(args[1]), number(args[2])));
}

static void do_preset(char **args)
{
	checked(lab_preset(args[0], die, number(args[1])));
}

static void do_freeze(char **args)
{
	checked(lab_freeze(args[0], die, true));
}

static void do_thaw(char **args)
{
	checked(lab_freeze(args[0], die, false));
}

static void do_tally(char **args)
{
	int cpus = sysconf(_SC_NPROCESSORS_CONF);
	struct lab_tally t;
#define ROW(name, count) { #name, (const uint64_t *)&t.name, count }
	const struct {
		const char *name;
		const uint64_t *values;
		int count;
	} rows[] = {
		ROW(instructions, 1), ROW(ns, 1), ROW(reads, 1), ROW(writes, 1),
		ROW(violations, 1), ROW(faults, 1), ROW(ipis, 1), ROW(call_ipis, 1),
		ROW(irq_off_accesses, 1), ROW(irq_off_instructions, 1),
		ROW(die_reads, LAB_MAX_DIES), ROW(die_writes, LAB_MAX_DIES),
		ROW(cpu_accesses, cpus), ROW(cpu_ipis, cpus), ROW(cpu_call_ipis, cpus),
	};
	bool found = false;

	checked(lab_tally(&t));
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		if (args[0] && strcmp(args[0], rows[i].name))
			continue;
		found = true;
		if (!args[0])
			printf("%s ", rows[i].name);
		for (int j = 0; j < rows[i].count && j < LAB_MAX_CPUS; j++)
			printf("%s%" PRIu64, j ? " " : "", rows[i].values[j]);
		putchar('\n');
	}
	if (!args[0] || !strcmp(args[0], "last_violation"))
		printf("%s%s\n", args[0] ? "" : "last_violation ", t.last_violation);
	else if (!found)
		errx(2, "no tally '%s'", args[0]);
}

static void do_reset(char **args)
{
	checked(lab_tally_reset());
}

static char *joined(char **words)
{
	char *text;
	size_t size;
	FILE *stream = open_memstream(&text, &size);

	for (; *words; words++)
		fprintf(stream, "%s%s", *words, words[1] ? " " : "");
	fclose(stream);
	return text;
}

static void do_say(char **args)
{
	exit(lab_say("%s", joined(args)) < 0);
}

static void do_insmod(char **args)
{
	int fd = open(args[0], O_RDONLY);

	if (fd < 0 || syscall(SYS_finit_module, fd, joined(args + 1), 0))
		err(1, "%s", args[0]);
}

/* Run a command whose output and errors go to the host's, past the slow serial port. */
static void do_relay(char **args)
{
	int out[2], errors[2], status;
	struct pollfd fds[3];
	char data[16384];
	sigset_t ended;
	pid_t child;

	if (pipe2(out, O_CLOEXEC) || pipe2(errors, O_CLOEXEC))
		err(1, "pipe");
	/* RHEL 8 has no pidfd_open(). */
	sigemptyset(&ended);
	sigaddset(&ended, SIGCHLD);
	sigaction(SIGCHLD, &(struct sigaction){ .sa_flags = SA_NOCLDSTOP }, NULL);
	sigprocmask(SIG_BLOCK, &ended, NULL);
	child = fork();
	if (!child) {
		sigprocmask(SIG_UNBLOCK, &ended, NULL);
		dup2(out[1], STDOUT_FILENO);
		dup2(errors[1], STDERR_FILENO);
		execvp(args[0], args);
		err(127, "%s", args[0]);
	}
	fds[0] = (struct pollfd){ signalfd(-1, &ended, 0), POLLIN };
	fds[STDOUT_FILENO] = (struct pollfd){ out[0], POLLIN };
	fds[STDERR_FILENO] = (struct pollfd){ errors[0], POLLIN };
	if (fds[0].fd < 0)
		err(1, "cannot start %s", args[0]);

	/* Stop once the command is gone and nothing waits, whatever it left running. */
	while (poll(fds, 3, -1) < 0 || fds[1].revents || fds[2].revents) {
		for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
			ssize_t size = fds[fd].revents ? read(fds[fd].fd, data, sizeof(data)) : 0;

			if (size > 0)
				lab_call(&(struct lab_call){ LAB_OP_PRINT, .arg = { fd },
					 .in = (uintptr_t)data, .in_size = size });
		}
	}
	waitpid(child, &status, 0);
	exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

static void do_exit(char **args)
{
	checked(lab_call(&(struct lab_call){ LAB_OP_EXIT, .arg = { number(args[0]) } }));
}

#define VERBATIM (-1)

static const struct command {
	const char *name;
	void (*run)(char **args);
	int least, most;
} commands[] = {
	{ "present", do_present, 0, 0 },
	{ "boxes", do_boxes, 0, 1 },
	{ "registers", do_registers, 1, 1 },
	{ "inject", do_inject, 3, 3 },
	{ "flow", do_flow, 3, 3 },
	{ "sent", do_sent, 1, 1 },
	{ "stop", do_stop, 1, 1 },
	{ "peek", do_peek, 2, 2 },
	{ "poke", do_poke, 3, 3 },
	{ "preset", do_preset, 2, 2 },
	{ "freeze", do_freeze, 1, 1 },
	{ "thaw", do_thaw, 1, 1 },
	{ "tally", do_tally, 0, 1 },
	{ "reset", do_reset, 0, 0 },
	{ "say", do_say, 1, VERBATIM },
	/* For the lab's own scripts. */
	{ "insmod", do_insmod, 1, VERBATIM },
	{ "relay", do_relay, 1, VERBATIM },
	{ "exit", do_exit, 1, 1 },
};

int main(int argc, char **argv)
{
	for (size_t i = 0; argc > 1 && i < ARRAY_SIZE(commands); i++) {
		const struct command *command = &commands[i];
		char **args = argv + 2;
		int count = 0;

		if (strcmp(argv[1], command->name))
			continue;
		for (char **word = args; *word; word++)
			if (command->most == VERBATIM || !take_option(*word))
				args[count++] = *word;
		args[count] = NULL;
		if (count < command->least || (command->most != VERBATIM && count > command->most))
			break;
		command->run(args);
		return 0;
	}
	fprintf(stderr, "%s\n", usage);
	return 2;
}
