// SPDX-License-Identifier: GPL-2.0-only
/*
 * A file states the length of a sample as a duration_time event, or as the step
 * between two times of -I. That is wrong where the file has been cut or joined, and
 * after a delay. The running times show it: perf adds them up over the boxes and
 * CPUs that it merges, so each must be a whole multiple of the length, and the same
 * multiple throughout a run.
 */
#include <math.h>

#include "timing.h"

/* perf reads its clock and its counters one after another, and can be held up in between. */
#define SKEW_SECONDS		2e-3
#define SKEW_SHARE		0.02
#define MOST_SKEW_SHARE		0.25
/* Without -I, counters outlast duration_time only while perf starts and stops them. */
#define START_SECONDS		1e-3
#define START_SECONDS_A_PART	20e-6
/* Newer versions of perf round the share of the time down to a whole percent. */
#define SHARE_STEP		0.01
#define SHARE_ROUNDING		0.00005

/* Readings that a metric uses, and that have a running time to check. */
#define for_each_checked(reading, interval) \
	for (reading = (interval)->readings; reading < (interval)->readings + (interval)->nr; \
	     reading++) \
		if (is_checked(reading))

static bool is_checked(const struct reading *reading)
{
	const struct spelling *spelling = reading->spelling;

	return spelling->cell && spelling->cell->used && !spelling->is_tool &&
	       !isnan(reading->value) && reading->enabled > 0;
}

/* Returns the multiples that fit both @seconds and the earlier lines. There may be none. */
static struct parts fit(const struct reading *reading, double seconds, double skew_share)
{
	struct parts known = reading->spelling->parts, parts;
	double skew, least = reading->enabled, most = least;

	/* Once the multiple is certain, a late reading does no harm: its own time is used. */
	if (skew_share && known.most && known.least == known.most && reading->counted == 1 &&
	    fabs(reading->enabled - known.most * seconds) < seconds / 2)
		return known;

	if (reading->counted < 1) {
		least *= reading->counted / (reading->counted + SHARE_STEP);
		most *= reading->counted / fmax(reading->counted - SHARE_ROUNDING, SHARE_ROUNDING);
	}
	skew = fmin(SKEW_SECONDS, MOST_SKEW_SHARE * seconds) + skew_share * seconds;
	parts.least = ceil(least / (seconds + skew));
	parts.most = floor(most / (seconds - skew));
	if (known.most && (parts.most < known.least || parts.least > known.most))
		parts.most = 0;
	return parts;
}

static bool fits(struct parts parts)
{
	return parts.least <= parts.most && parts.most > 0;
}

/* Only lines that have been seen before can speak for or against a length. */
static size_t nr_fitting(const struct interval *interval, double seconds, double skew_share,
			 size_t *nr_checked)
{
	const struct reading *reading;
	size_t nr = 0;

	*nr_checked = 0;
	for_each_checked(reading, interval) {
		if (!reading->spelling->parts.most)
			continue;
		nr += fits(fit(reading, seconds, skew_share));
		++*nr_checked;
	}
	return nr;
}

static double duration_of(const struct interval *interval)
{
	return interval->duration ? interval->duration->value / 1e9 : NAN;
}

static void set_seconds(struct interval *interval, double seconds)
{
	interval->seconds = seconds > 0 ? seconds : NAN;
	for (size_t i = 0; i < interval->nr; i++) {
		struct reading *reading = &interval->readings[i];
		const struct cell *cell = reading->spelling->cell;

		/* A chip's event runs on one CPU, so its own time will do if there is no other. */
		if (isnan(seconds) && cell && cell->event.chip != NO_CHIP)
			reading->seconds = reading->enabled;
		else
			reading->seconds = interval->seconds;
	}
}

void timing_take(struct interval *interval)
{
	double duration = duration_of(interval);

	/* A first duration is too long after a delay, and a first time in the tail of a log. */
	if (isnan(interval->previous))
		set_seconds(interval, fmin(duration, interval->time));
	else
		set_seconds(interval, isnan(duration) ? interval->time - interval->previous :
							duration);
}

/* A run that was appended without a title shows only in that its time is its length. */
static bool starts_anew(const struct interval *interval)
{
	size_t nr_checked;

	return !isnan(interval->previous) && !interval->duration &&
	       !nr_fitting(interval, interval->seconds, SKEW_SHARE, &nr_checked) &&
	       nr_fitting(interval, interval->time, 0, &nr_checked) == nr_checked && nr_checked;
}

/* Returns the first reading that disagrees, or NULL. */
static const struct reading *judge(struct interval *interval)
{
	const struct reading *first = NULL;
	struct reading *reading;

	for_each_checked(reading, interval) {
		struct parts parts = fit(reading, interval->seconds, SKEW_SHARE);

		if (!fits(parts)) {
			reading->seconds = NAN;
			first = first ?: reading;
			continue;
		}
		reading->spelling->parts = parts;
		/* Where few boxes are merged, their own time is known, and is the more exact. */
		if (parts.most - parts.least > 1 || reading->counted < 1)
			continue;
		if (parts.least < parts.most)
			parts.most = round(reading->enabled / interval->seconds);
		reading->seconds = reading->enabled / parts.most;
	}
	return first;
}

static void forget_parts(struct interval *interval)
{
	for (size_t i = 0; i < interval->nr; i++)
		interval->readings[i].spelling->parts = (struct parts){};
}

/* Whether @next, whose length is sure, shows more parts than the first interval did. */
static bool shows_more_parts(struct interval *next)
{
	const struct reading *reading;
	size_t nr_checked;

	timing_take(next);
	if (nr_fitting(next, next->seconds, SKEW_SHARE, &nr_checked) || starts_anew(next))
		return false;
	for_each_checked(reading, next)
		if (reading->spelling->parts.most)
			return reading->enabled > reading->spelling->parts.most * next->seconds;
	return false;
}

/* The cut may have taken lines of the first interval, and only a second would show that. */
static const struct reading *find_unconfirmed(const struct interval *interval)
{
	const struct reading *reading;

	if (!(interval->time > duration_of(interval) * (1 + SKEW_SHARE) + SKEW_SECONDS))
		return NULL;
	for_each_checked(reading, interval) {
		const struct cell *cell = reading->spelling->cell;

		if (*cell->place || cell->event.box != EVERY_BOX)
			return reading;
	}
	return NULL;
}

/*
 * perf 6.12 counts the delay of -D in duration_time. Two sockets that count for half
 * of the time then look like one that counts throughout, but for a little too long.
 */
static const struct reading *find_delayed(const struct interval *interval)
{
	double allowed = START_SECONDS;
	const struct reading *reading;

	if (!interval->duration->spelling->in_ns)
		return NULL;
	for (size_t i = 0; i < interval->nr; i++)
		if (interval->readings[i].spelling->cell && interval->readings[i].enabled > 0)
			allowed += START_SECONDS_A_PART * interval->readings[i].enabled /
				   interval->seconds;
	for_each_checked(reading, interval)
		if (interval->readings->after_pause ||
		    reading->seconds > interval->seconds + allowed)
			return reading;
	return NULL;
}

static bool disagree(const struct interval *interval, const struct reading *reading,
		     const char *cause, char **reason)
{
	char text[EVENT_TEXT];

	*reason = g_strdup_printf("%lu: no rate: the file states %.6g s, and %s ran for %.6g s on all its boxes together; %s",
				  reading->line, interval->seconds,
				  event_format(&reading->spelling->cell->event, text),
				  reading->enabled, cause);
	return false;
}

static bool check_first(struct interval *interval, struct interval *next, char **reason)
{
	const char *cause = "the log has lost its beginning, or perf was held up";
	const struct reading *wrong, *reading;

	wrong = judge(interval);
	if (isnan(interval->time)) {
		cause = "perf 6.12 counts the delay of -D in duration_time, so record with -I";
		wrong = wrong ?: find_delayed(interval);
	} else if (!next) {
		if (!wrong)
			cause = "a log that has lost its beginning needs two intervals";
		wrong = wrong ?: find_unconfirmed(interval);
	} else if (!wrong && !interval->duration && shows_more_parts(next)) {
		for_each_checked(reading, interval)
			wrong = wrong ?: reading;
	}
	if (!wrong)
		return true;

	/* The length is in doubt for every line, though those of many boxes cannot show it. */
	disagree(interval, wrong, cause, reason);
	forget_parts(interval);
	set_seconds(interval, 0);
	return false;
}

bool timing_check(struct interval *interval, struct interval *next, char **reason)
{
	const struct reading *wrong;

	if (isnan(interval->seconds))
		return true;
	if (isnan(interval->previous)) {
		forget_parts(interval);
		return check_first(interval, next, reason);
	}
	wrong = judge(interval);
	if (wrong && starts_anew(interval)) {
		set_seconds(interval, interval->time);
		wrong = judge(interval);
	}
	return !wrong || disagree(interval, wrong, "intervals are missing, or perf was held up",
				  reason);
}
