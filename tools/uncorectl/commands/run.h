/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNCORECTL_RUN_H
#define UNCORECTL_RUN_H

#include <signal.h>
#include <stdbool.h>
#include <sys/resource.h>

struct run {
	sigset_t signals;	/* those that end it */
	sigset_t mask;		/* as the command is to inherit it */
	struct rlimit files;	/* likewise */
	pid_t child;		/* 0 without a command */
	int status;		/* the command's, as a shell would give it */
};

/* This goes before the session starts, which raises the limit of open files. */
void run_init(struct run *run);
void run_command(struct run *run, char **command);
/* Returns false if the run ended before @deadline, which may be infinite. */
bool run_until(struct run *run, double deadline);

#endif
