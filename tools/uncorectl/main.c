// SPDX-License-Identifier: GPL-2.0-only
/* uncorectl: the command line. */
#include <errno.h>
#include <getopt.h>
#include <math.h>

#include "commands/commands.h"
#include "export/http.h"

#define LEAST_INTERVAL_NS	50000
#define MOST_INTERVAL_MS	86400000

static const char usage[] =
"Usage: uncorectl status [--json]\n"
"       uncorectl list [-p PLATFORM] [--event-file FILE] [OPTIONS] [PATTERN]\n"
"       uncorectl stat [-M METRICS] [-e EVENTS] [-I MS [-n COUNT]] [OPTIONS] [-- COMMAND...]\n"
"       uncorectl top  [-I MS] [-n COUNT]\n"
"       uncorectl export [--listen ADDRESS:PORT] [-M METRICS] [-f FILE]\n"
"       uncorectl record [-I INTERVAL] [-M METRICS] [OPTIONS] -o FILE [-- COMMAND...]\n"
"       uncorectl eval [-M METRICS] [-p PLATFORM] [--summary] [OPTIONS] [FILE]\n"
"       uncorectl plot [-M METRICS] [--time START,END] [OPTIONS] [FILE] -o PICTURE\n"
"\n"
"  status  say what counts on this machine, what does not, and how to mend it\n"
"  list    show metrics and events\n"
"  stat    count metrics for each socket and in total\n"
"  top     show bandwidth, link load and cache misses as live bars\n"
"  export  serve counts to Prometheus over HTTP\n"
"  record  sample metrics into a file, as often as every 50 microseconds\n"
"  eval    work out metrics from a recording, or from perf stat -x or -j\n"
"  plot    draw such a run's timeline as SVG or PNG\n"
"\n"
"  -M, --metrics LIST      names, groups or globs, with commas between; or all\n"
"  -e, --events LIST       events as perf takes them, with commas between\n"
"      --per-node, --per-channel, --per-link, --per-device\n"
"                          give values for these parts of each socket too\n"
"  -I, --interval MS       take a sample every MS milliseconds; record takes 100us too\n"
"  -n, --count COUNT       stop after COUNT samples\n"
"  -f, --formulas FILE     add metrics: perf's JSON, Intel's, or a POWER table\n"
"  -s, --set NAME=VALUE    give a constant of the formulas its value\n"
"  -p, --platform NAME     use this platform's catalogue, such as gnr\n"
"  -o, --output FILE       write to FILE\n"
"      --csv, --json       print CSV or JSON lines instead of a table\n"
"      --prometheus FILE   replace FILE with each sample; - prints instead\n"
"      --summary           give mean, median, 99th percentile and peak\n"
"      --time START,END    take only this part of a run, such as 1.5,2 or 10ms,30ms\n"
"      --listen IP:PORT    serve there, and not on " HTTP_DEFAULT_ADDRESS "\n"
"      --event-file FILE   take descriptions from this JSON file, and not from perf\n"
"      --names             list names alone\n"
"  -h, --help              show this text\n"
"      --version           show the version\n"
"\n"
"Exit status: 0 if all is well, 1 if not, 2 for a wrong command line; or COMMAND's.\n";

/* An option of a level goes by that level's digit. */
static const struct option long_options[] = {
	{ "metrics", required_argument, NULL, 'M' },
	{ "events", required_argument, NULL, 'e' },
	{ "per-node", no_argument, NULL, '0' + LEVEL_NODE },
	{ "per-channel", no_argument, NULL, '0' + LEVEL_CHANNEL },
	{ "per-link", no_argument, NULL, '0' + LEVEL_LINK },
	{ "per-device", no_argument, NULL, '0' + LEVEL_DEVICE },
	{ "interval", required_argument, NULL, 'I' },
	{ "count", required_argument, NULL, 'n' },
	{ "formulas", required_argument, NULL, 'f' },
	{ "set", required_argument, NULL, 's' },
	{ "platform", required_argument, NULL, 'p' },
	{ "output", required_argument, NULL, 'o' },
	{ "csv", no_argument, NULL, 'C' },
	{ "json", no_argument, NULL, 'J' },
	{ "prometheus", required_argument, NULL, 'P' },
	{ "summary", no_argument, NULL, 'S' },
	{ "time", required_argument, NULL, 'T' },
	{ "listen", required_argument, NULL, 'A' },
	{ "event-file", required_argument, NULL, 'F' },
	{ "names", no_argument, NULL, 'W' },
	{ "help", no_argument, NULL, 'h' },
	{}
};

static const struct command {
	const char *name;
	int (*run)(struct options *options);
	const char *options;
	int max_arguments;	/* or -1 for a command, at which options end */
} commands[] = {
	{ "status", run_status, "J", 0 },
	{ "list", run_list, "pfsJFW", 1 },
	{ "stat", run_stat, "MeInfsoCJP1234", -1 },
	{ "top", run_top, "In", 0 },
	{ "export", run_export, "AMfs", 0 },
	{ "record", run_record, "MeInfso", -1 },
	{ "eval", run_eval, "MpfsoCJPST", 1 },
	{ "plot", run_plot, "MpfsoT", 1 },
};

static int finish(int status)
{
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_FAILURE, "standard output");
	return status;
}

static void show_usage(void)
{
	fputs(usage, stdout);
	exit(finish(EXIT_SUCCESS));
}

static const struct command *find_command(const char *name)
{
	struct nearest nearest = { .wanted = name };

	if (!strcmp(name, "help") || !strcmp(name, "--help") || !strcmp(name, "-h"))
		show_usage();
	if (!strcmp(name, "--version")) {
		puts("uncorectl " UNCORE_VERSION);
		exit(finish(EXIT_SUCCESS));
	}
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!strcmp(name, commands[i].name))
			return &commands[i];
		nearest_offer(&nearest, commands[i].name);
	}
	errx(EXIT_USAGE, "no command is called %s%s\nTry uncorectl --help.", name,
	     nearest_hint(&nearest));
}

static const char *option_name(int letter)
{
	const struct option *option = long_options;

	while (option->name && option->val != letter)
		option++;
	return option->name;
}

static void refuse_option(const struct command *command, char *given)
{
	struct nearest nearest = { .wanted = strsep(&given, "=") };
	char name[32];

	if (optopt && !starts_with(nearest.wanted, "--"))
		errx(EXIT_USAGE, "%s has no option -%c\nTry uncorectl --help.", command->name,
		     optopt);
	if (optopt)
		errx(EXIT_USAGE, "--%s takes no value", option_name(optopt));
	for (const char *letter = command->options; *letter; letter++) {
		snprintf(name, sizeof(name), "--%s", option_name(*letter));
		nearest_offer(&nearest, name);
	}
	errx(EXIT_USAGE, "%s has no option %s%s\nTry uncorectl --help.", command->name,
	     nearest.wanted, nearest_hint(&nearest));
}

static long parse_count(int letter, long most)
{
	char *end;
	long number = strtol(optarg, &end, 10);

	if (*end || number < 1 || number > most)
		errx(EXIT_USAGE, "--%s %s: expected a whole number from 1 to %ld",
		     option_name(letter), optarg, most);
	return number;
}

/* Returns seconds, or NaN. A number without a unit has @bare seconds as its unit. */
static double parse_time(const char *text, double bare)
{
	char *unit;
	double number = strtod(text, &unit);

	if (unit == text || !isfinite(number) || number < 0)
		return NAN;
	if (!strcmp(unit, "us") || !strcmp(unit, "\u00b5s"))
		return number / 1e6;
	if (!strcmp(unit, "ms"))
		return number / 1e3;
	return !strcmp(unit, "s") ? number : *unit ? NAN : number * bare;
}

static s64 parse_fine_interval(void)
{
	double ns = round(1e9 * parse_time(optarg, 1e-3));

	if (!(ns >= LEAST_INTERVAL_NS && ns <= 1e6 * MOST_INTERVAL_MS))
		errx(EXIT_USAGE, "--interval %s: expected a time from 50us to a day, such as 100us, 5ms or 1s",
		     optarg);
	return ns;
}

static void parse_window(struct options *options)
{
	g_auto(GStrv) bounds = g_strsplit(optarg, ",", 2);

	options->window = optarg;
	if (g_strv_length(bounds) == 2) {
		options->window_start = *bounds[0] ? parse_time(bounds[0], 1) : 0;
		options->window_end = *bounds[1] ? parse_time(bounds[1], 1) : INFINITY;
		if (options->window_start < options->window_end)
			return;
	}
	errx(EXIT_USAGE, "--time %s: expected a start and a later end, such as 1.5,2 or 10ms,30ms",
	     optarg);
}

static void set_format(struct report *report, enum format format)
{
	if (report->format && report->format != format)
		errx(EXIT_USAGE, "choose one of --csv, --json and --prometheus");
	report->format = format;
}

static void take_option(struct options *options, const struct command *command, int letter)
{
	char *earlier = options->names;

	switch (letter) {
	case 'M':
		options->names = g_strjoin(",", earlier ?: "", optarg, NULL);
		g_free(earlier);
		break;
	case 'e':
		options->events = options->events ?: g_ptr_array_new();
		g_ptr_array_add(options->events, optarg);
		break;
	case '0' + LEVEL_NODE ... '0' + LEVEL_DEVICE:
		options->levels |= BIT(letter - '0');
		break;
	case 'I':
		if (command->run == run_record)
			options->interval_ns = parse_fine_interval();
		else
			options->interval = parse_count(letter, MOST_INTERVAL_MS);
		break;
	case 'T':
		parse_window(options);
		break;
	case 'n':
		options->samples = parse_count(letter, INT32_MAX);
		break;
	case 'A':
		options->listen = optarg;
		break;
	case 'F':
		options->event_files = options->event_files ?: g_ptr_array_new();
		g_ptr_array_add(options->event_files, optarg);
		break;
	case 'W':
		options->names_only = true;
		break;
	case 's':
		setting_add(optarg);
		break;
	case 'p':
		options->platform = optarg;
		break;
	case 'S':
		options->summary = true;
		break;
	case 'C':
	case 'J':
		set_format(&options->report, letter == 'C' ? FORMAT_CSV : FORMAT_JSON);
		break;
	case 'P':
		set_format(&options->report, FORMAT_PROMETHEUS);
		/* fallthrough */
	case 'o':
		if (options->report.path)
			errx(EXIT_USAGE, "there can be only one output file");
		options->report.path = strcmp(optarg, "-") ? optarg : NULL;
		break;
	}
}

static void load_formulas(struct options *options, const char *path)
{
	FILE *file = fopen(path, "re");

	if (!file)
		err(EXIT_FAILURE, "%s", path);
	report_protect(&options->report, file);
	if (!metrics_load(&options->metrics, path, file))
		exit(EXIT_FAILURE);
	fclose(file);
}

int main(int argc, char **argv)
{
	static struct options options;
	const struct command *command;
	const char *files[argc];
	int letter, nr_files = 0;
	char *letters;

	if (argc < 2) {
		fputs(usage, stderr);
		return EXIT_USAGE;
	}
	command = find_command(argv[1]);
	letters = "+:M:e:I:n:f:s:p:o:h";
	letters += command->max_arguments >= 0;
	argc--;
	argv++;

	while ((letter = getopt_long(argc, argv, letters, long_options, NULL)) != -1) {
		if (letter == 'h')
			show_usage();
		else if (letter == ':')
			errx(EXIT_USAGE, "--%s needs a value", option_name(optopt));
		else if (letter == '?')
			refuse_option(command, argv[optind - 1]);
		else if (!strchr(command->options, letter))
			errx(EXIT_USAGE, "%s does not take --%s", command->name,
			     option_name(letter));
		else if (letter == 'f')
			files[nr_files++] = optarg;
		else
			take_option(&options, command, letter);
	}
	options.arguments = argv + optind;
	if (command->max_arguments >= 0 && argc - optind > command->max_arguments)
		errx(EXIT_USAGE, "%s: one argument too many: %s", command->name,
		     options.arguments[command->max_arguments]);

	/* After all options, since --set decides which names are constants. */
	for (int i = 0; i < nr_files; i++)
		load_formulas(&options, files[i]);
	metrics_load_shipped(&options.metrics);
	metrics_index(&options.metrics);
	settings_check(&options.metrics);
	if (options.names)
		metrics_check_names(&options.metrics, options.names);
	return finish(command->run(&options));
}
