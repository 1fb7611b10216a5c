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

#endif
