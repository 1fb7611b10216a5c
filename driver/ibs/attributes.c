// SPDX-License-Identifier: GPL-2.0-only
/* Kbuild cannot link one object into two modules. */
#include "sysfs/attributes.c"
