/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The modules are written to the newest kernel's interfaces. This header comes
 * before every file and supplies those that an older kernel lacks, as found by
 * the programs in probes/. Those name a function and never call it, since a call
 * of an unknown function draws only a warning.
 */
#ifndef UNCORE_COMPAT_H
#define UNCORE_COMPAT_H

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/pci_regs.h>

#ifndef PCI_EXT_CAP_ID_DVSEC
#define PCI_EXT_CAP_ID_DVSEC 0x23
#endif

#ifndef HAVE_HRTIMER_SETUP
#define hrtimer_setup(timer, callback, clock, mode) ({	\
	struct hrtimer *__timer = (timer);		\
							\
	hrtimer_init(__timer, clock, mode);		\
	__timer->function = (callback);			\
})
#endif

#ifndef HAVE_TIMER_DELETE_SYNC
#define timer_delete_sync del_timer_sync
#endif

#ifndef HAVE_RDMSRQ
#define rdmsrq_safe rdmsrl_safe
#define wrmsrq_safe wrmsrl_safe
#endif

#ifdef HAVE_MSR_VALUE_BY_POINTER
#define native_rdmsrq_safe native_read_msr_safe
#define native_wrmsrq_safe native_write_msr_safe
#else
#define native_rdmsrq_safe(msr, value) ({		\
	int __error;					\
							\
	*(value) = native_read_msr_safe(msr, &__error);	\
	__error;					\
})
#define native_wrmsrq_safe(msr, value) ({						\
	u64 __value = (value);								\
											\
	native_write_msr_safe(msr, lower_32_bits(__value), upper_32_bits(__value));	\
})
#endif

#ifndef HAVE_MAX_DIES_PER_PACKAGE
#define topology_max_dies_per_package topology_max_die_per_package
#endif

#ifndef HAVE_NUM_CORES_PER_PACKAGE
#define topology_num_cores_per_package() (boot_cpu_data.x86_max_cores)
#endif

#ifndef HAVE_HK_TYPE
#define HK_TYPE_DOMAIN HK_FLAG_DOMAIN
#define HK_TYPE_TIMER HK_FLAG_TIMER
#endif

#endif
