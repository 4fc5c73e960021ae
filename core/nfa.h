/* SPDX-License-Identifier: GPL-2.0-only */
/* Patterns as a nondeterministic automaton, from which dfa.c makes a table. */
#ifndef CORE_NFA_H
#define CORE_NFA_H

#include <stdint.h>

#include "pattern.h"

enum {
	NFA_START,
	NFA_ACCEPT
};

struct byte_set {
	uint8_t bits[256 / 8];
};

struct nfa_edge {
	uint32_t from, to;
	struct byte_set bytes; /* empty for an edge that takes no input */
};

struct nfa {
	struct nfa_edge *edges;
	size_t nr_edges, capacity;
	uint32_t nr_nodes;
};

static inline bool byte_set_has(const struct byte_set *set, uint8_t byte)
{
	return set->bits[byte / 8] >> byte % 8 & 1;
}

/*
 * Of a regular expression that goes beyond classes, groups, alternatives and
 * repeats, only the text is accepted. The caller frees the edges, also after -ENOMEM.
 */
int nfa_build(struct nfa *nfa, const struct patterns *patterns);

#endif
