/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A session counts metrics on the running machine, with whichever driver is there.
 * Its calls go one way: session, then layout and scopes, then opening, plan, pmu, machine.
 * Nothing here ends the program.
 */
#ifndef UNCORECTL_SESSION_H
#define UNCORECTL_SESSION_H

#include "opening.h"

#define SESSION_NOT_ALLOWED \
	"not allowed to count without root, CAP_PERFMON or sysctl kernel.perf_event_paranoid=0"

struct session {
	/* The scopes of each level that was asked for, then the sockets, and last the total. */
	struct sample sample;
	char *driver;		/* the names of those that count, with commas between */
	unsigned int levels;
	double started;
	bool failed;		/* a group was refused or has stopped, at any time */
	bool quiet;		/* failures are not printed */

	const struct metrics *metrics;
	const struct pmus *pmus;
	struct topology topology;
	struct plan plan;
	GPtrArray *openings;
	GArray *scopes;		/* holds those of @sample */
	bool *incomplete;	/* for each scope, whether a die of it has no CPU */
	GHashTable *reported;
	double last_read;	/* when the last reading had ended */
};

/*
 * Plans the groups and their openings. @levels has BIT(LEVEL_NODE) and so on. The session
 * keeps @metrics and @pmus, and sets the metrics' slots, so they serve one session at a time.
 */
void session_init(struct session *session, const struct metrics *metrics, const struct pmus *pmus,
		  unsigned int levels);
/* Raises the limit of open files, as session_start() does. */
void session_allow_files(void);
/* Returns NULL, or why nothing can be counted. */
const char *session_start(struct session *session);
/*
 * Fills the sample with what was counted since the last time. It follows CPUs that come and go,
 * so the scopes may change, and it opens again what has failed.
 */
void session_read(struct session *session);
/* Does the same for the last time. The driver verifies its registers when events stop. */
void session_finish(struct session *session);
void session_clear(struct session *session);

/* Whether @metric has scopes of @level. */
bool session_splits(const struct session *session, const struct metric *metric, enum level level);

/* layout.c: brings the openings into line with the topology. */
void layout_openings(struct session *session);

/* scopes.c: makes the scopes for the openings, and adds up their last interval. */
void scopes_build(struct session *session);
void scopes_gather(struct session *session, double time);
void scopes_clear(struct session *session);

double now(void);

#endif
