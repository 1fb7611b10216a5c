// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "drivers.h"
#include "lib/files.h"

/* packaging/hand-over holds this lock while it loads a driver. */
#define LOCK_DIRECTORY	"/run/uncore-pmu"
#define MSR_DRIVER	"msr"

/* The kernel lets go of a closed event's module a little later. */
#define UNLOAD_TRIES	50
#define UNLOAD_WAIT_US	(G_USEC_PER_SEC / 10)

static const char *const drivers[] = { OUR_DRIVER, IN_TREE };

static struct {
	const char *driver;
	GPtrArray *parameters;
	bool had_msr_driver, swapping;
} original;

bool is_loaded(const char *module)
{
	g_autofree char *state = read_text("/sys/module/%s/initstate", module);

	return state;
}

static long users_of(const char *module)
{
	return read_number(0, "/sys/module/%s/refcnt", module);
}

static char *run(char **command)
{
	g_autofree char *errors = NULL;
	g_autoptr(GError) error = NULL;
	int status;

	if (!g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL,
			  NULL, NULL, NULL, &errors, &status, &error))
		return g_strdup(error->message);
	if (!status)
		return NULL;
	return *g_strstrip(errors) ? g_steal_pointer(&errors) :
				     g_strdup_printf("%s failed", command[0]);
}

/* The install rule would hand the boxes to uncore_pmu, whichever driver is asked for. */
static char *load(const char *module)
{
	g_autoptr(GPtrArray) command = g_ptr_array_new();

	g_ptr_array_add(command, "modprobe");
	g_ptr_array_add(command, "--ignore-install");
	/* The saved parameters include those of modprobe.d, and a list must not be given twice. */
	if (!g_strcmp0(module, original.driver))
		g_ptr_array_add(command, "--config=/dev/null");
	g_ptr_array_add(command, (char *)module);
	for (guint i = 0; !g_strcmp0(module, original.driver) && i < original.parameters->len; i++)
		g_ptr_array_add(command, original.parameters->pdata[i]);
	g_ptr_array_add(command, NULL);
	return run((char **)command->pdata);
}

static char *unload(const char *module)
{
	for (int tries = 0; tries < UNLOAD_TRIES && users_of(module); tries++)
		g_usleep(UNLOAD_WAIT_US);
	return is_loaded(module) ? run((char *[]){ "rmmod", (char *)module, NULL }) : NULL;
}

/* With NULL, this leaves no driver loaded. */
char *switch_driver(const char *module)
{
	char *error = NULL;

	for (size_t i = 0; !error && i < ARRAY_SIZE(drivers); i++)
		if (g_strcmp0(drivers[i], module))
			error = unload(drivers[i]);
	return error || !module || is_loaded(module) ? error : load(module);
}

char *obstacle_to_swapping(void)
{
	g_autofree char *version = NULL, *installed = NULL;
	char **command = (char *[]){ "modinfo", "--field=version", (char *)original.driver, NULL };
	int status;

	if (!original.driver)
		return NULL;
	if (users_of(original.driver))
		return g_strdup_printf("%s is in use: stop perf and any monitoring first",
				       original.driver);

	version = read_text("/sys/module/%s/version", original.driver);
	if (!g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
			  NULL, NULL, &installed, NULL, &status, NULL) ||
	    status || strcmp(g_strstrip(installed), version ?: ""))
		return g_strdup_printf("the running %s is not the installed one, so modprobe could not bring it back",
				       original.driver);
	return NULL;
}

void borrow_msr_driver(void)
{
	if (!original.had_msr_driver)
		g_free(load(MSR_DRIVER));
}

char *restore_modules(void)
{
	/* Another program may have begun to use it, and then it has to stay. */
	if (!original.had_msr_driver && !users_of(MSR_DRIVER))
		g_free(unload(MSR_DRIVER));
	return original.swapping ? switch_driver(original.driver) : NULL;
}

const char *original_driver(void)
{
	return original.driver;
}

static void remember_parameters(const char *module)
{
	g_autofree char *path = g_strdup_printf("/sys/module/%s/parameters", module);
	g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
	const char *name;

	while (directory && (name = g_dir_read_name(directory))) {
		g_autofree char *value = read_text("%s/%s", path, name);

		if (value && *value && strcmp(value, "(null)"))
			g_ptr_array_add(original.parameters, g_strdup_printf("%s=%s", name, value));
	}
}

static void remember_modules(bool swapping)
{
	original.swapping = swapping;
	original.had_msr_driver = !access("/sys/class/msr", F_OK);
	original.parameters = g_ptr_array_new();
	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++) {
		if (is_loaded(drivers[i])) {
			original.driver = drivers[i];
			remember_parameters(drivers[i]);
		}
	}
}

/* The lock lasts as long as either process does. */
static void keep_others_from_swapping(void)
{
	int fd;

	mkdir(LOCK_DIRECTORY, 0700);
	fd = open(LOCK_DIRECTORY, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		err(EXIT_FAILURE, LOCK_DIRECTORY);
	if (flock(fd, LOCK_EX | LOCK_NB))
		errx(EXIT_FAILURE, "another program is changing the uncore driver: try again later");
}

/* Returns the signal that came before the worker ended, or 0. */
static int await(pid_t worker, const sigset_t *signals, int *status)
{
	int signal, interrupt = 0;

	while (waitpid(worker, status, WNOHANG) != worker) {
		signal = sigwaitinfo(signals, NULL);
		if (signal > 0 && signal != SIGCHLD) {
			interrupt = signal;
			kill(-worker, SIGKILL);
		}
	}
	/* A module that the worker's modprobe is loading would arrive after the restoration. */
	kill(-worker, SIGKILL);
	while (wait(NULL) > 0)
		;
	return interrupt;
}

int run_supervised(int (*work)(void), bool swapping)
{
	static const int fatal[] = { SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGTSTP, SIGTTOU };
	g_autofree char *error = NULL;
	int status, interrupt;
	sigset_t signals, before;
	struct sigaction hangup;
	pid_t worker;

	if (swapping)
		keep_others_from_swapping();
	remember_modules(swapping);

	/* They stay blocked to the end, so that a second interrupt cannot stop the restoration. */
	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++)
		sigaddset(&signals, fatal[i]);
	/* A blocked signal arrives even if nohup has had it ignored. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler == SIG_IGN)
		sigdelset(&signals, SIGHUP);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &signals, &before);
	prctl(PR_SET_CHILD_SUBREAPER, 1);

	worker = fork();
	if (worker < 0)
		err(EXIT_FAILURE, "cannot start");
	setpgid(worker, 0);
	if (!worker) {
		/* If the supervisor is killed, the worker goes on, and restores the modules. */
		signal(SIGPIPE, SIG_IGN);
		signal(SIGTTOU, SIG_IGN);
		sigprocmask(SIG_SETMASK, &before, NULL);
		exit(work());
	}

	interrupt = await(worker, &signals, &status);
	if (!interrupt && WIFSIGNALED(status))
		interrupt = WTERMSIG(status);
	error = restore_modules();
	if (interrupt) {
		printf("\nBail out! %s\n", strsignal(interrupt));
		fputc('\n', stderr);
		warnx("%s: the report is incomplete%s", strsignal(interrupt),
		      swapping && !error ? ", and the drivers are as they were" : "");
	}
	if (error)
		warnx("cannot restore the drivers (%s): stop their users, unload the one that is loaded, and load %s",
		      error, original.driver ?: "none");
	return interrupt ? 128 + interrupt : error ? EXIT_FAILURE : WEXITSTATUS(status);
}
