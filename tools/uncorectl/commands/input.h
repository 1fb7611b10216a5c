/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef UNCORECTL_INPUT_H
#define UNCORECTL_INPUT_H

#include "commands.h"
#include "saved/saved.h"

/*
 * Opens the saved run that the command line names, or ends the program.
 * Returns whether it is a file, as opposed to a program that is still running.
 */
bool open_saved_run(struct saved *saved, const struct options *options);
/* As saved_next(), but only for the samples that end within --time. */
bool next_saved_sample(struct saved *saved, const struct options *options);

#endif
