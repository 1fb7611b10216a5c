// SPDX-License-Identifier: GPL-2.0-only
/*
 * Pauses a die's events while the machine sleeps. Sleep may reset the boxes, and
 * nothing polls them meanwhile.
 *
 * A paused event is refused like one that waits for a counter. It keeps its count,
 * its running time stops, and the core offers it again at each tick.
 */
#include "perf.h"

static void set_asleep(struct uncore_server *server, bool asleep)
{
	unsigned long flags = uncore_lock(server->die);
	struct uncore_peers *peers;
	struct uncore_event *event;
	unsigned int i;

	server->asleep = asleep;
	uncore_for_each_peers(&server->counting, peers)
		uncore_for_each_event_of(peers, i, event)
			if (asleep && event->active && !event->failed && uncore_can_pause(event))
				uncore_queue_event(event, &server->to_reschedule);
	uncore_unlock(server->die, flags);
}

/* All boxes of the die are at rest when this returns. */
void uncore_sleep(struct uncore_server *server)
{
	mutex_lock(&server->mutex);
	/* Ending comes first, since a refusal would leave a pinned event dead without a word. */
	uncore_end_events(server, UNCORE_CANNOT_PAUSE, "the machine was suspended");
	set_asleep(server, true);
	uncore_do_work(server);
	mutex_unlock(&server->mutex);
}

void uncore_wake(struct uncore_server *server)
{
	set_asleep(server, false);
}
