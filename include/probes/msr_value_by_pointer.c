// SPDX-License-Identifier: GPL-2.0-only
/* Since Linux 6.16, the native MSR accessors take the whole value and return the error. */
#include <linux/kernel.h>
#include <asm/msr.h>

_Static_assert(__builtin_types_compatible_p(typeof(native_read_msr_safe(0, NULL)), int), "");
