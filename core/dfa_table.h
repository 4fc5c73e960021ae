/* SPDX-License-Identifier: GPL-2.0-only */
/* A table that matches patterns with one look-up for each byte, as a BPF program can. */
#ifndef CORE_DFA_TABLE_H
#define CORE_DFA_TABLE_H

#include <linux/types.h>

enum {
	DFA_DEAD, /* nothing that begins so can match */
	DFA_START
};

struct dfa_state {
	union {
		__u16 next[256];
		__u16 accepts; /* in the place of the NUL */
	};
};

#endif
