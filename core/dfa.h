/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CORE_DFA_H
#define CORE_DFA_H

#include <stdint.h>

#include "dfa_table.h"
#include "pattern.h"

struct dfa {
	struct dfa_state *states;
	size_t count, capacity;
};

/*
 * The result accepts no name that the patterns do not match. It misses some only
 * if nfa_build() does, or if it would be too large. The caller frees the states.
 */
int dfa_build(struct dfa *dfa, const struct patterns *patterns);

static inline uint16_t dfa_run(const struct dfa *dfa, uint16_t state, const char *text)
{
	while (*text)
		state = dfa->states[state].next[(uint8_t)*text++];
	return state;
}

#endif
