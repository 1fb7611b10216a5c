// SPDX-License-Identifier: GPL-2.0-only
/* uncorectl stat: counts until a command ends, a signal comes or there are enough samples. */
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "commands.h"
#include "live/counting.h"

struct run {
	sigset_t signals;
	pid_t child;		/* 0 without a command */
	int status;
};

static void start_command(struct run *run, char **command, const sigset_t *mask,
			  const struct rlimit *files)
{
	run->child = fork();
	if (run->child < 0)
		err(EXIT_FAILURE, "cannot start %s", *command);
	if (run->child)
		return;
	sigprocmask(SIG_SETMASK, mask, NULL);
	setrlimit(RLIMIT_NOFILE, files);
	execvp(*command, command);
	run->status = errno == ENOENT ? 127 : 126;
	warn("%s", *command);
	_exit(run->status);
}

/* Returns false if the run ended before @deadline, which may be infinite. */
static bool wait_until(struct run *run, double deadline)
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

int run_stat(struct options *options)
{
	static struct counting counting;
	static struct metrics chosen;
	static struct pmus pmus;
	const char *names = options->metrics.list[0]->shipped ? "default" : "all";
	double interval = options->interval / 1e3, deadline;
	struct run run = {};
	struct source source;
	struct rlimit files;
	bool complete, going;
	sigset_t mask;

	if (options->samples && (!interval || *options->arguments))
		errx(EXIT_USAGE, "-n goes with -I, and not with a command");
	pmus_of_machine(&pmus);
	counting_needs_driver(&pmus, &options->metrics);
	source = pmus_as_source(&pmus);
	complete = metrics_select(&chosen, &options->metrics, options->names ?: names, &source);
	if (!chosen.nr)
		return EXIT_FAILURE;

	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&run.signals);
	sigaddset(&run.signals, SIGINT);
	sigaddset(&run.signals, SIGTERM);
	sigaddset(&run.signals, SIGCHLD);
	sigprocmask(SIG_BLOCK, &run.signals, &mask);
	getrlimit(RLIMIT_NOFILE, &files);

	counting_start(&counting, &chosen, &pmus);
	report_open(&options->report, &chosen);
	if (*options->arguments)
		start_command(&run, options->arguments, &mask, &files);
	else if (!interval && isatty(STDERR_FILENO))
		warnx("counting until Ctrl-C");

	deadline = counting.started;
	do {
		/* Ticks that were missed are skipped, not made up for with tiny intervals. */
		deadline = interval ? deadline + interval * (1 + floor(fmax(now() - deadline, 0) /
								       interval)) : INFINITY;
		going = wait_until(&run, deadline) && (!options->samples || --options->samples);
		if (!going)
			counting_stop(&counting);
		counting_read(&counting);
		if (!interval)
			counting.sample.time = NAN;
		report_sample(&options->report, &counting.sample);
		report_flush(&options->report);
	} while (going);

	if (run.status)
		return run.status;
	return complete && !counting.failed && !options->report.incomplete ? EXIT_SUCCESS :
									     EXIT_FAILURE;
}
