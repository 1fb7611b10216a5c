/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The platform descriptions, the scheduler and the discovery table parser are
 * also compiled into the generator, uncorectl and host tests. This is all of
 * the kernel that they may use.
 */
#ifndef UNCORE_TYPES_H
#define UNCORE_TYPES_H

#ifdef __KERNEL__

#include <linux/bitops.h>
#include <linux/bits.h>
#include <linux/init.h>
#include <linux/kernel.h>
#include <linux/types.h>

#else

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/cdefs.h>

typedef int8_t s8;
typedef long long s64;
typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef unsigned long long u64;

#define __initconst
#define ARRAY_SIZE(array)	(sizeof(array) / sizeof(*(array)))
#define BIT(bit)		(1UL << (bit))
#define BIT_ULL(bit)		(1ULL << (bit))
#define GENMASK_ULL(high, low)	((~0ULL >> (63 - (high))) & (~0ULL << (low)))
#define __ffs(word)		((unsigned int)__builtin_ctzl(word))

#endif

#endif
