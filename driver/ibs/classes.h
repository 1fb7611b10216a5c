/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Each sampled load falls into one class: its source, its node and the state
 * of its cache line. An event adds up a set of classes.
 */
#ifndef IBS_CLASSES_H
#define IBS_CLASSES_H

#include "families.h"

enum ibs_line_state {
	IBS_MODIFIED,
	IBS_OWNED,
	IBS_STATE_UNKNOWN,
	IBS_LINE_STATES
};

/* The class of every op that is not a load with a source */
#define IBS_NO_SOURCE	(IBS_SOURCES * 2 * IBS_LINE_STATES)
#define IBS_CLASSES	(IBS_NO_SOURCE + 1)

unsigned int ibs_class_of_sample(const struct ibs_family *family, u64 data2, u64 data3);
u64 ibs_classes_of_event(const struct ibs_family *family, u64 config, u64 config1);

#endif
