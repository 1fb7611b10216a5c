// SPDX-License-Identifier: GPL-2.0-only
/* uncore-pmu-report: describes this machine, and tests the driver on it. See report.8. */
#include <sys/resource.h>
#include <unistd.h>

#include "checks.h"
#include "drivers.h"

#define MAX_BUFFER_MIB	(1 << 20)

enum consent { HARMLESS, LOAD, SWAP };

static const struct check {
	const char *name;
	void (*run)(const struct boxes *all);
	enum consent needs;
} checks[] = {
	{ "every box works", check_boxes },
	{ "the clocks tick", check_clocks },
	{ "control bits read back", check_bits },
	{ "a running counter takes a preset", check_presets },
	{ "no counter outruns its top rate", check_top_rates },
	{ "counting lasts through idle", check_idle_clocks },
	{ "dram_read and dram_write match a workload", check_dram, LOAD },
	{ "each node has the boxes that the driver gives it", check_clusters, LOAD },
	{ "the kselftests pass", check_kselftests, LOAD },
	{ IN_TREE " has the same boxes", check_same_pmus, SWAP },
	{ IN_TREE " counts the same", check_same_counts, SWAP },
};

/* Those before and after the table's: the driver, the shape and the restoration. */
#define OTHER_CHECKS	3

bool may_load;
static gboolean load, swap, only_shape, version;
static char *obstacle;

static const GOptionEntry options[] = {
	{ "load", 0, 0, G_OPTION_ARG_NONE, &load,
	  "Also stream each node's memory, and run the kselftests" },
	{ "swap-drivers", 0, 0, G_OPTION_ARG_NONE, &swap,
	  "All that, and unload the uncore driver to compare it with the other" },
	{ "buffer", 0, 0, G_OPTION_ARG_INT, &workload_mib,
	  "The size of the workload (default: 8 times the cache, at least 1024)", "MIB" },
	{ "shape", 0, 0, G_OPTION_ARG_NONE, &only_shape,
	  "Print only the machine's shape, and count nothing" },
	{ "version", 0, 0, G_OPTION_ARG_NONE, &version, "Print the version" },
	{ }
};

/* After an upgrade, a module that is in use stays loaded. */
static bool ours_is_current(void)
{
	glob_t found;
	bool current = pmu_glob(&found, "uncore*/traits");

	globfree(&found);
	return current;
}

static void check_driver(void)
{
	g_autofree char *error = NULL, *refusal = NULL;

	begin_check("a driver of ours is loaded");
	if (swap && !obstacle && strcmp(machine.vendor, "AuthenticAMD"))
		error = switch_driver(OUR_DRIVER);
	if (!is_loaded(OUR_DRIVER) && !is_loaded("ibs_nb")) {
		refusal = driver_refusal();
		finding(FAILED, "%s", error ?: obstacle ?: is_loaded(IN_TREE) ?
			IN_TREE " is loaded instead; --swap-drivers tries " OUR_DRIVER " for the while" :
			"neither " OUR_DRIVER " nor ibs_nb is");
		if (refusal)
			finding(FAILED, "%s", refusal);
	} else if (is_loaded(OUR_DRIVER) && !ours_is_current()) {
		finding(FAILED, "the running " OUR_DRIVER " is older than this program: reload it");
	}
	end_check();
}

static void check_shape(const struct boxes *all)
{
	g_autofree char *unread = NULL;

	begin_check("the machine's shape can be read");
	unread = print_shape("# ", all);
	if (unread)
		finding(NOTED, "%s", unread);
	end_check();
}

static void run_check(const struct check *check, const struct boxes *all)
{
	begin_check(check->name);
	if (!all->nr_types)
		finding(SKIPPED, "it needs " OUR_DRIVER);
	else if (check->needs == LOAD && !may_load)
		finding(SKIPPED, "it needs --load");
	else if (check->needs == SWAP && (!swap || obstacle))
		finding(SKIPPED, "%s", obstacle ?: "it needs --swap-drivers");
	else
		check->run(all);
	end_check();
}

static void check_restoration(void)
{
	g_autofree char *error = NULL;

	begin_check("the drivers are as they were");
	error = restore_modules();
	if (error)
		finding(FAILED, "%s", error);
	end_check();
}

static struct boxes survey_ours(void)
{
	return ours_is_current() ? survey_boxes(false) : (struct boxes){};
}

static int print_only_shape(void)
{
	struct boxes all = survey_ours();
	g_autofree char *unread = print_shape("", &all);

	if (unread)
		warnx("%s", unread);
	return EXIT_SUCCESS;
}

static int print_report(void)
{
	struct boxes all;

	obstacle = swap ? obstacle_to_swapping() : NULL;
	if (swap && !obstacle)
		warnx("swapping drivers: until the report ends, nothing else should count (loaded now: %s)",
		      original_driver() ?: "none");
	plan_checks(ARRAY_SIZE(checks) + OTHER_CHECKS);
	check_driver();
	print_about();
	all = survey_ours();
	check_shape(&all);
	for_each_in(check, checks, ARRAY_SIZE(checks))
		run_check(check, &all);
	check_restoration();
	print_logs();
	return give_verdict();
}

static int work(void)
{
	int status;

	survey_machine();
	borrow_msr_driver();
	status = only_shape ? print_only_shape() : print_report();
	if (fflush(stdout) || ferror(stdout))
		errx(EXIT_FAILURE, "the report could not be written in full");
	return status;
}

static void parse_options(int argc, char **argv)
{
	g_autoptr(GOptionContext) context = g_option_context_new(">report.txt");
	g_autoptr(GError) error = NULL;

	g_option_context_set_summary(context,
				     "Describes this machine and tests the uncore driver on it. Without\n"
				     "options, that is harmless on a machine in service.");
	g_option_context_add_main_entries(context, options, NULL);
	if (!g_option_context_parse(context, &argc, &argv, &error))
		errx(EXIT_USAGE, "%s: see --help", error->message);
	if (argc > 1)
		errx(EXIT_USAGE, "unexpected '%s': the report goes to standard output", argv[1]);
	may_load = load || swap;
	if (only_shape && may_load)
		errx(EXIT_USAGE, "--shape counts nothing, so it goes with no other option");
	if (workload_mib < 0 || workload_mib > MAX_BUFFER_MIB || (workload_mib && !may_load))
		errx(EXIT_USAGE, "--buffer takes 1 to %d MiB, and needs --load or --swap-drivers",
		     MAX_BUFFER_MIB);
}

int main(int argc, char **argv)
{
	g_autofree char *path = g_strconcat(getenv("PATH") ?: "/usr/bin:/bin", ":/usr/sbin:/sbin",
					    NULL);
	struct rlimit files;

	g_set_prgname("uncore-pmu-report");
	parse_options(argc, argv);
	if (version) {
		puts("uncore-pmu-report " UNCORE_VERSION);
		return EXIT_SUCCESS;
	}
	if (geteuid())
		errx(EXIT_USAGE, "only root can read the registers: use sudo");

	setenv("PATH", path, true);
	setlinebuf(stdout);
	/* A large machine has more boxes than the usual limit of descriptors. */
	if (!getrlimit(RLIMIT_NOFILE, &files)) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
	return run_supervised(work, swap);
}
