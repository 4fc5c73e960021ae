// SPDX-License-Identifier: GPL-2.0-only
/* The subset construction: each state stands for the NFA's nodes that an input can lead to. */
#include <stdlib.h>

#include "dfa.h"
#include "hash.h"
#include "nfa.h"
#include "util.h"

/* An expression can need exponentially many states. The shortest names get theirs first. */
#define MAX_STATES 8192
#define MAX_EDGE_VISITS (1 << 24)

struct subset {
	UT_hash_handle hh;
	uint16_t state;
	size_t count;
	uint32_t nodes[]; /* in order */
};

struct builder {
	struct dfa *dfa;
	struct nfa nfa;
	uint32_t *first_edge; /* of each node, and of the one after the last */
	struct subset *subsets;
	size_t visits;

	/* The subset in the making. */
	uint32_t *nodes;
	bool *has_node;
	size_t count;
};

/* An edge begins with its node, so this orders both. */
static int by_node(const void *left, const void *right)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return a < b ? -1 : a > b;
}

static int index_edges(struct builder *builder)
{
	const struct nfa *nfa = &builder->nfa;

	builder->first_edge = calloc(nfa->nr_nodes + 1, sizeof(*builder->first_edge));
	builder->nodes = calloc(nfa->nr_nodes, sizeof(*builder->nodes));
	builder->has_node = calloc(nfa->nr_nodes, sizeof(*builder->has_node));
	if (!builder->first_edge || !builder->nodes || !builder->has_node)
		return fail_no_memory();
	if (nfa->nr_edges)
		qsort(nfa->edges, nfa->nr_edges, sizeof(*nfa->edges), by_node);
	for (uint32_t node = 0, edge = 0; node <= nfa->nr_nodes; node++) {
		while (edge < nfa->nr_edges && nfa->edges[edge].from < node)
			edge++;
		builder->first_edge[node] = edge;
	}
	return 0;
}

static void add_node(struct builder *builder, uint32_t node)
{
	if (!builder->has_node[node])
		builder->nodes[builder->count++] = node;
	builder->has_node[node] = true;
}

/* Adds where @byte leads from @node. 0 stands for the edges that take no input. */
static void follow(struct builder *builder, uint32_t node, uint8_t byte)
{
	static const struct byte_set none;

	for (uint32_t i = builder->first_edge[node]; i < builder->first_edge[node + 1]; i++) {
		const struct nfa_edge *edge = &builder->nfa.edges[i];

		builder->visits++;
		if (byte ? byte_set_has(&edge->bytes, byte) :
			   !memcmp(&edge->bytes, &none, sizeof(none)))
			add_node(builder, edge->to);
	}
}

static int add_state(struct builder *builder)
{
	size_t size = builder->count * sizeof(*builder->nodes);
	struct dfa *dfa = builder->dfa;
	struct subset *subset;

	if (dfa->count == MAX_STATES)
		return DFA_DEAD;
	if (array_reserve(&dfa->states, &dfa->capacity, dfa->count + 1, sizeof(*dfa->states)))
		return -ENOMEM;
	subset = malloc(sizeof(*subset) + size);
	if (!subset)
		return fail_no_memory();
	*subset = (struct subset){ .state = dfa->count, .count = builder->count };
	memcpy(subset->nodes, builder->nodes, size);
	HASH_ADD(hh, builder->subsets, nodes, size, subset);
	if (!hash_added(subset)) {
		free(subset);
		return fail_no_memory();
	}
	dfa->states[dfa->count] = (struct dfa_state){};
	dfa->states[dfa->count++].accepts = builder->has_node[NFA_ACCEPT];
	return subset->state;
}

/* Returns the state of the subset in the making, and begins another. */
static int finish_subset(struct builder *builder)
{
	struct subset *known;
	int state;

	for (size_t i = 0; i < builder->count; i++)
		follow(builder, builder->nodes[i], 0);
	qsort(builder->nodes, builder->count, sizeof(*builder->nodes), by_node);
	HASH_FIND(hh, builder->subsets, builder->nodes, builder->count * sizeof(*builder->nodes),
		  known);
	state = known ? known->state : add_state(builder);
	while (builder->count)
		builder->has_node[builder->nodes[--builder->count]] = false;
	return state;
}

static int fill_row(struct builder *builder, const struct subset *subset)
{
	for (int byte = 1; byte <= UINT8_MAX && builder->visits < MAX_EDGE_VISITS; byte++) {
		int next;

		for (size_t i = 0; i < subset->count; i++)
			follow(builder, subset->nodes[i], byte);
		next = builder->count ? finish_subset(builder) : DFA_DEAD;
		if (next < 0)
			return next;
		builder->dfa->states[subset->state].next[byte] = next;
	}
	return 0;
}

static int construct(struct builder *builder)
{
	int result = finish_subset(builder); /* the empty one is DFA_DEAD */

	add_node(builder, NFA_START);
	result = result ?: finish_subset(builder);
	for (struct subset *each = builder->subsets; result >= 0 && each; each = each->hh.next)
		result = fill_row(builder, each);
	return result;
}

int dfa_build(struct dfa *dfa, const struct patterns *patterns)
{
	struct builder builder = { .dfa = dfa };
	int error = nfa_build(&builder.nfa, patterns);

	*dfa = (struct dfa){};
	error = error ?: index_edges(&builder);
	error = error ?: construct(&builder);
	hash_destroy(builder.subsets, free);
	free(builder.has_node);
	free(builder.nodes);
	free(builder.first_edge);
	free(builder.nfa.edges);
	return error;
}
