/* SPDX-License-Identifier: GPL-2.0-only */
/* The way from a frame to its caller's, where that is simple enough for a BPF program to take. */
#ifndef CORE_UNWIND_RULE_H
#define CORE_UNWIND_RULE_H

#include <linux/types.h>

enum rule_kind {
	RULE_NONE, /* only a copy of the stack will do */
	RULE_FROM_SP,
	RULE_FROM_FP,
	RULE_OUTERMOST,
};

struct rule {
	__s32 cfa_offset; /* from the register that the kind names */
	__s16 fp_offset;  /* from the CFA; 0 if the frame pointer is left alone */
	__s8 pc_offset;
	__u8 kind;
};

struct walked_frame {
	__u64 pc;
	struct rule rule;
};

#endif
