// SPDX-License-Identifier: GPL-2.0-only
/* uncorectl export: serves counts to Prometheus, for as long as the machine is up. */
#include <glib-unix.h>

#include "counting.h"
#include "export/http.h"
#include "export/series.h"

#define ALL_LEVELS	(BIT(LEVELS) - 1)

/* Multiplexed groups need this long to be counted once each. A scrape sooner gets the same page. */
#define SHORTEST_SECONDS	0.2
/* AMD's driver sees a counter wrap only when it is read, so it is read without scrapes too. */
#define IDLE_READ_SECONDS	600
/* A new session finds devices' new names, and clears AMD's UMC counters before they saturate. */
#define SESSION_SECONDS		3600

struct exporter {
	const struct options *options;
	GHashTable *totals;
	char *page;
	double page_time;

	char *inventory;	/* of the machine, when the session was planned */
	double planned;
	struct pmus pmus;
	struct metrics chosen;
	struct session session;
	bool counting;
};

/* This text changes when a driver or a device comes or goes. */
static char *take_inventory(void)
{
	static const char *const directories[] = { PMU_DIRECTORY, PCI_DIRECTORY };
	GString *inventory = g_string_new(NULL);

	for (size_t i = 0; i < ARRAY_SIZE(directories); i++) {
		g_autoptr(GDir) directory = g_dir_open(directories[i], 0, NULL);
		const char *name;

		while (directory && (name = g_dir_read_name(directory)))
			g_string_append(inventory, name);
	}
	return g_string_free(inventory, false);
}

static void start_counting(struct exporter *exporter)
{
	const char *error;

	exporter->inventory = take_inventory();
	exporter->planned = now();
	pmus_of_machine(&exporter->pmus);
	if (exporter->pmus.driver || has_formulas(exporter->options))
		try_metrics(&exporter->chosen, exporter->options, &exporter->pmus, ALL_LEVELS);
	exporter->counting = exporter->chosen.nr;
	if (!exporter->counting) {
		if (!exporter->pmus.driver)
			warnx("nothing can be counted until a driver is loaded: see uncorectl status");
		return;
	}
	series_check_names(&exporter->chosen);
	session_init(&exporter->session, &exporter->chosen, &exporter->pmus, ALL_LEVELS);
	error = session_start(&exporter->session);
	/* Waiting may mend any other cause. */
	if (!g_strcmp0(error, SESSION_NOT_ALLOWED))
		errx(EXIT_FAILURE, "%s", error);
}

static void stop_counting(struct exporter *exporter)
{
	if (exporter->counting)
		session_clear(&exporter->session);
	if (exporter->chosen.array)
		g_ptr_array_unref(exporter->chosen.array);
	exporter->chosen = (struct metrics){};
	pmus_clear(&exporter->pmus);
	g_clear_pointer(&exporter->inventory, g_free);
}

static void take_sample(struct exporter *exporter)
{
	g_autofree char *inventory = take_inventory();
	bool outdated = strcmp(inventory, exporter->inventory) ||
			now() > exporter->planned + SESSION_SECONDS;
	struct session *session = &exporter->session;

	if (outdated && !exporter->counting) {
		stop_counting(exporter);
		start_counting(exporter);
		outdated = false;
	}
	if (exporter->counting) {
		g_usleep(MAX(session->started + SHORTEST_SECONDS - now(), 0) * G_USEC_PER_SEC);
		(outdated ? session_finish : session_read)(session);
	}
	g_free(exporter->page);
	exporter->page = series_page(exporter->totals, exporter->counting ? session : NULL);
	if (outdated) {
		stop_counting(exporter);
		start_counting(exporter);
	}
	exporter->page_time = now();
}

static const char *scrape(void *context)
{
	struct exporter *exporter = context;

	if (!exporter->page || now() >= exporter->page_time + SHORTEST_SECONDS)
		take_sample(exporter);
	return exporter->page;
}

static gboolean read_if_idle(void *context)
{
	struct exporter *exporter = context;

	if (now() >= exporter->page_time + IDLE_READ_SECONDS)
		take_sample(exporter);
	return G_SOURCE_CONTINUE;
}

static gboolean quit(void *loop)
{
	g_main_loop_quit(loop);
	return G_SOURCE_CONTINUE;
}

int run_export(struct options *options)
{
	g_autoptr(GMainLoop) loop = g_main_loop_new(NULL, false);
	struct exporter exporter = { .options = options, .totals = text_table_new(g_free) };
	struct http_server *server = http_start(options->listen ?: HTTP_DEFAULT_ADDRESS, scrape,
						&exporter);

	g_unix_signal_add(SIGINT, quit, loop);
	g_unix_signal_add(SIGTERM, quit, loop);
	g_timeout_add_seconds(IDLE_READ_SECONDS, read_if_idle, &exporter);
	start_counting(&exporter);
	warnx("serving http://%s/metrics", http_address(server));
	g_main_loop_run(loop);

	http_stop(server);
	stop_counting(&exporter);
	g_hash_table_unref(exporter.totals);
	g_free(exporter.page);
	return EXIT_SUCCESS;
}
