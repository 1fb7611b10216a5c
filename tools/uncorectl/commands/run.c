// SPDX-License-Identifier: GPL-2.0-only
/* A run lasts until its command ends or, if it has none, until a signal comes. */
#include <errno.h>
#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

#include "live/session.h"
#include "run.h"

void run_init(struct run *run)
{
	struct sigaction hangup;

	*run = (struct run){};
	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&run->signals);
	sigaddset(&run->signals, SIGINT);
	sigaddset(&run->signals, SIGTERM);
	sigaddset(&run->signals, SIGCHLD);
	/* A blocked signal arrives even if nohup has had it ignored. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&run->signals, SIGHUP);
	sigprocmask(SIG_BLOCK, &run->signals, &run->mask);
	getrlimit(RLIMIT_NOFILE, &run->files);
}

void run_command(struct run *run, char **command)
{
	run->child = fork();
	if (run->child < 0)
		err(EXIT_FAILURE, "cannot start %s", *command);
	if (run->child)
		return;
	sigprocmask(SIG_SETMASK, &run->mask, NULL);
	setrlimit(RLIMIT_NOFILE, &run->files);
	execvp(*command, command);
	run->status = errno == ENOENT ? 127 : 126;
	warn("%s", *command);
	_exit(run->status);
}

bool run_until(struct run *run, double deadline)
{
	for (;;) {
		double left = fmax(deadline - now(), 0), seconds = fmin(floor(left), 86400);
		struct timespec timeout = { seconds, fmin(left - seconds, 0.999999999) * 1e9 };
		siginfo_t info;
		int status, signal = sigtimedwait(&run->signals, &info, &timeout);

		if (signal < 0 && errno == EAGAIN && left < 86400)
			return true;
		if (signal < 0)
			continue;
		if (signal == SIGCHLD) {
			if (!run->child || waitpid(run->child, &status, WNOHANG) <= 0)
				continue;
			run->status = WIFEXITED(status) ? WEXITSTATUS(status) :
							  128 + WTERMSIG(status);
			return false;
		}
		if (!run->child)
			return false;
		/* What the terminal sends reaches the command by itself. */
		if (info.si_code != SI_KERNEL)
			kill(run->child, signal);
	}
}
