/* SPDX-License-Identifier: GPL-2.0-only */
/* The fixture of tests that take the two CPUs of die 1 offline. They run on CPU 0. */
#ifndef DIE_FIXTURE_H
#define DIE_FIXTURE_H

#include "kselftest_harness.h"
#include "faults.h"

FIXTURE(die) {
	const struct lab_box *box;
	int serving, spare;
};

FIXTURE_SETUP(die)
{
	self->box = box_in(LAB_MSR, 1);
	if (!self->box)
		SKIP(return, "needs two dies in the lab");
	self->serving = self->box->cpu;
	self->spare = self->serving + 1;
	move_to_cpu(0);
}

FIXTURE_TEARDOWN(die)
{
	set_online(self->serving, true);
	set_online(self->spare, false);
	set_online(self->spare, true);
}

#endif
