// SPDX-License-Identifier: GPL-2.0-only
/* Runs the installed kselftests. Those that need the lab's model skip by themselves. */
#include <sys/wait.h>
#include <unistd.h>

#include "checks.h"

#define LIMIT_SECONDS	600
#define KSFT_SKIP	4

/* The alarm outlasts the exec. */
static void limit_time(void *unused)
{
	alarm(LIMIT_SECONDS);
}

/* Returns whether the test checked anything. */
static bool run_test(char *path)
{
	char **command = (char *[]){ path, NULL };
	g_autofree char *output = NULL, *errors = NULL;
	g_autoptr(GError) error = NULL;
	int status;

	if (!g_spawn_sync(NULL, command, NULL, G_SPAWN_DEFAULT, limit_time, NULL, &output, &errors,
			  &status, &error)) {
		finding(FAILED, "%s", error->message);
		return false;
	}
	detail("%s%s", output, errors);
	if (status && status != W_EXITCODE(KSFT_SKIP, 0))
		finding(FAILED, "the test '%s' failed", basename(path));
	return g_regex_match_simple("^ok (?!.*# SKIP)", output, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

void check_kselftests(const struct boxes *all)
{
	g_autoptr(GDir) directory = g_dir_open(tests_directory(), 0, NULL);
	unsigned int nr = 0;
	bool checked = false;
	const char *name;

	while (directory && (name = g_dir_read_name(directory))) {
		g_autofree char *path = g_build_filename(tests_directory(), name, NULL);

		if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
			checked |= run_test(path);
			nr++;
		}
	}
	if (!checked)
		finding(SKIPPED, nr ? "none of them can run here" :
			"they were not installed, for want of the kernel's source");
}
