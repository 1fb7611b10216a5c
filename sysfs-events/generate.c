// SPDX-License-Identifier: GPL-2.0-only
/* Turns the event catalogue, and a user's own files, into the modules' constant tables. */
#include <getopt.h>
#include <glob.h>
#include <libgen.h>

#include "corrections.h"
#include "generator.h"

static const char usage[] =
	"usage: generate [OPTION]... CATALOGUE\n"
	"  --events PATH    add a file, or a directory of files, of further events\n"
	"  --platform NAME  the platform that they are for\n"
	"  --output FILE    write C tables there, whole or not at all\n"
	"  --prefix WORD    call them WORD_catalogues (default: uncore)\n"
	"  --list           print each event: platform, box type, name, terms, counters,\n"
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

static void open_catalogues(const char *root, GArray *catalogues)
{
	g_autofree char *pattern = g_strconcat(root, "/*/", NULL);
	glob_t directories;

	if (glob(pattern, 0, NULL, &directories))
		errx(1, "%s: holds no platform's directory", root);
	for (char **directory = directories.gl_pathv; *directory; directory++) {
		struct catalogue catalogue;

		*strrchr(*directory, '/') = 0;
		if (catalogue_open(&catalogue, *directory))
			exit(1);
		g_array_append_val(catalogues, catalogue);
	}
	globfree(&directories);
}

static void print_output(FILE *out, void *catalogues)
{
	print_tables(out, catalogues, options.prefix);
}

static void report(const struct catalogue *catalogue)
{
	fputs(catalogue->overrides->str, stderr);
	if (catalogue->nr_kept)
		fprintf(stderr,
			"%s: kept %zu, whose entries lack a field; an entry with \"Replace\": true is taken as written\n",
			catalogue->name, catalogue->nr_kept);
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
		printf("%s\t%u events\t%zu left out\t%u constraints\t%s\n", catalogue->name,
		       catalogue->events->len, catalogue->nr_left_out, catalogue->constraints->len,
		       catalogue->platform->title);
}

int main(int argc, char **argv)
{
	GArray *catalogues = g_array_new(false, false, sizeof(struct catalogue));
	struct catalogue *catalogue;

	parse_options(argc, argv);
	open_catalogues(argv[optind], catalogues);
	if (options.events) {
		json_auto_t *corrections = corrections_read(dirname(argv[optind]));

		if (!corrections ||
		    add_user_files(catalogues, corrections, options.events, options.platform))
			return 1;
	}
	for_each_element(catalogue, catalogues)
		if (catalogue_build(catalogue))
			return 1;

	if (options.output)
		replace_file(options.output, print_output, catalogues);
	for_each_element(catalogue, catalogues)
		report(catalogue);
	if (fclose(stdout))
		err(1, "cannot write");
	return 0;
}
