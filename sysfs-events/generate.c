// SPDX-License-Identifier: GPL-2.0-only
/* Turns the event catalogue, and a user's own files, into the modules' constant tables. */
#include <getopt.h>
#include <glob.h>
#include <libgen.h>

#include "corrections.h"
#include "generator.h"

static const char usage[] =
	"usage: generate [OPTION]... CATALOGUE\n"
	"  --events PATH    add a file, or a folder of files, of further events\n"
	"  --platform NAME  the platform that they are for\n"
	"  --output FILE    write C tables there, whole or not at all\n"
	"  --prefix WORD    call them WORD_catalogues (default: uncore)\n"
	"  --list           print each event: platform, unit, name, terms, counters,\n"
	"                   listing, scale, unit of the scale\n"
	"  --summary        print each platform's numbers of events\n";

static struct {
	char *events, *platform, *output, *prefix;
	bool list, summary;
} options = { .prefix = "uncore" };

static void parse_options(int argc, char **argv)
{
	static const struct option known[] = {
		{ "events", required_argument, NULL, 'e' },
		{ "platform", required_argument, NULL, 'p' },
		{ "output", required_argument, NULL, 'o' },
		{ "prefix", required_argument, NULL, 'x' },
		{ "list", no_argument, NULL, 'l' },
		{ "summary", no_argument, NULL, 's' },
		{ "help", no_argument, NULL, 'h' },
		{ }
	};
	int option;

	while ((option = getopt_long(argc, argv, "", known, NULL)) != -1) {
		switch (option) {
		case 'e':
			options.events = *optarg ? optarg : NULL;
			break;
		case 'p':
			options.platform = *optarg ? optarg : NULL;
			break;
		case 'o':
			options.output = optarg;
			break;
		case 'x':
			options.prefix = optarg;
			break;
		case 'l':
			options.list = true;
			break;
		case 's':
			options.summary = true;
			break;
		default:
			fputs(usage, option == 'h' ? stdout : stderr);
			exit(option == 'h' ? 0 : 2);
		}
	}
	if (optind != argc - 1) {
		fputs(usage, stderr);
		exit(2);
	}
}

static struct catalogue *catalogues;
static size_t count;

static void open_catalogues(const char *root)
{
	char *pattern = text_of("%s/*/", root);
	glob_t folders;

	if (glob(pattern, 0, NULL, &folders))
		errx(1, "%s: holds no platform's folder", root);
	for (char **folder = folders.gl_pathv; *folder; folder++) {
		*strrchr(*folder, '/') = 0;
		if (catalogue_open(append(catalogues, count), *folder))
			exit(1);
	}
	globfree(&folders);
	free(pattern);
}

static void print_output(FILE *out, void *prefix)
{
	print_tables(out, catalogues, count, prefix);
}

static void report(const struct catalogue *catalogue)
{
	if (catalogue->nr_from_user)
		fprintf(stderr, "%s: %zu events from %s\n", catalogue->name,
			catalogue->nr_from_user, options.events);
	if (catalogue->nr_corrected)
		fprintf(stderr, "%s: corrected %zu, which have known faults of perf's files\n",
			catalogue->name, catalogue->nr_corrected);
	if (catalogue->nr_user_left_out)
		fprintf(stderr, "%s: left out %zu, whose registers are not known\n",
			catalogue->name, catalogue->nr_user_left_out);
	if (options.list)
		print_list(stdout, catalogue);
	if (options.summary)
		printf("%s\t%zu events\t%zu left out\t%zu constraints\t%s\n", catalogue->name,
		       catalogue->nr_events, catalogue->nr_left_out, catalogue->nr_constraints,
		       catalogue->platform->title);
}

int main(int argc, char **argv)
{
	static json_t *corrections;

	parse_options(argc, argv);
	open_catalogues(argv[optind]);
	if (options.events) {
		corrections = corrections_read(dirname(argv[optind]));
		if (!corrections || add_user_files(catalogues, count, corrections, options.events,
						   options.platform))
			return 1;
	}
	for (size_t i = 0; i < count; i++)
		if (catalogue_build(&catalogues[i]))
			return 1;

	if (options.output)
		replace_file(options.output, print_output, options.prefix);
	for (size_t i = 0; i < count; i++)
		report(&catalogues[i]);
	if (fclose(stdout))
		err(1, "cannot write");
	return 0;
}
