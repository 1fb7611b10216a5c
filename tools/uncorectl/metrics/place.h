/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of a machine that a count belongs to. */
#ifndef UNCORECTL_PLACE_H
#define UNCORECTL_PLACE_H

#define NOWHERE	(-1)

/* How finely counts are told apart. A set of levels has a bit for each. */
enum level {
	LEVEL_SOCKET,		/* also a POWER chip, and the total */
	LEVEL_NODE,
	LEVEL_CHANNEL,
	LEVEL_LINK,
	LEVEL_DEVICE,
	LEVELS
};

/* A number is NOWHERE if it is not known, or if the place spans several. */
struct place {
	enum level level;
	int socket;
	int die;		/* within the socket */
	int node;
	int box;		/* the channel, link or I/O stack */
	char address[16];	/* of a PCIe device; empty for the rest of its stack */
	char device[48];
};

static inline const char *level_name(enum level level)
{
	static const char *const names[] = { "socket", "node", "channel", "link", "device" };

	return names[level];
}

#endif
