// SPDX-License-Identifier: GPL-2.0-only
/* From the command line to a saved run, with the catalogue of its platform. */
#include <gio/gunixinputstream.h>
#include <sys/stat.h>

#include "input.h"
#include "live/pmu.h"

static struct pmus pmus;

static void use_platform(const char *name)
{
	g_autofree char *names = platform_names();

	if (!pmus.catalogue && in_list(g_strdelimit(names, " ", ','), name))
		pmus_of_platform(&pmus, name);
}

static bool resolve(const struct event *event, struct meaning *meaning)
{
	struct counter counter = {};
	g_autofree char *error = pmus_resolve(&pmus, event, &counter);

	*meaning = (struct meaning){ .unfiltered = error && counter.ignored };
	if (error)
		return false;
	meaning->scale = counter.scale;
	g_strlcpy(meaning->unit, counter.unit, sizeof(meaning->unit));
	meaning->nr_keys = MAX(counter.encoding.nr_requests, 1);
	for (unsigned int i = 0; i < meaning->nr_keys; i++) {
		const struct uncore_request *request = &counter.encoding.requests[i];
		const u64 words[UNCORE_WORDS] = { request->control, request->filter[0],
						  request->filter[1] };
		const u64 *config = counter.encoding.nr_requests ? words : counter.config;

		snprintf(meaning->keys[i], MEANING_KEY_SIZE, "%s %llx %llx %llx", counter.pmu->type,
			 config[0], config[1], config[2]);
	}
	return true;
}

bool open_saved_run(struct saved *saved, const struct options *options)
{
	const char *path = options->arguments[0];
	FILE *file = path && strcmp(path, "-") ? fopen(path, "re") : stdin;
	g_autoptr(GInputStream) stream = NULL;
	struct stat status;

	path = file == stdin ? "standard input" : path;
	if (!file || fstat(fileno(file), &status))
		err(EXIT_FAILURE, "%s", path);
	report_protect(&options->report, file);
	if (options->platform)
		pmus_of_platform(&pmus, options->platform);

	*saved = (struct saved){
		.known = &options->metrics,
		.names = options->names,
		.platform = pmus.catalogue ? pmus.catalogue->name : NULL,
		.platforms = { use_platform, resolve },
	};
	stream = g_unix_input_stream_new(fileno(file), false);
	lines_open(&saved->lines, stream, path);
	return S_ISREG(status.st_mode);
}

bool next_saved_sample(struct saved *saved, const struct options *options)
{
	static bool found;

	while (saved_next(saved)) {
		/* Times are products, so one may lie a hair beyond the bound that it equals. */
		double time = saved->sample.time - 1e-9;

		if (!options->window ||
		    (time > options->window_start && time <= options->window_end)) {
			found = true;
			return true;
		}
	}
	if (!found && saved->sample.nr_scopes && options->window) {
		warnx("%s has no sample within --time %s", saved->lines.path, options->window);
		saved->incomplete = true;
	}
	return false;
}
