// SPDX-License-Identifier: GPL-2.0-only
/* A treap whose nodes are counted and shared. A change copies the shared nodes on its path. */
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>

#include "hash.h"
#include "space.h"
#include "util.h"

struct space {
	struct mapping mapping;
	struct space *left, *right;
	uint32_t priority;
	uint32_t references;
};

struct space *space_hold(struct space *space)
{
	if (space)
		space->references++;
	return space;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is logarithmic */
void space_drop(struct space *space)
{
	if (!space || --space->references)
		return;
	space_drop(space->left);
	space_drop(space->right);
	free(space);
}

const struct mapping *space_find(const struct space *space, uint64_t address)
{
	while (space && (address < space->mapping.start || address >= space->mapping.end))
		space = address < space->mapping.start ? space->left : space->right;
	return space ? &space->mapping : NULL;
}

/* A JIT that never has its code writable and executable at once maps parts of it again. */
static bool covers(const struct mapping *old, const struct mapping *mapping)
{
	return old && old->binary == mapping->binary && old->end >= mapping->end &&
	       old->start - old->offset == mapping->start - mapping->offset;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is logarithmic */
void space_visit_changes(const struct space *space, const struct space *before,
			 mapping_visitor visit, void *context)
{
	for (; space; space = space->right) {
		const struct mapping *old = space_find(before, space->mapping.start);

		/* A node that both have is shared with its subtrees. */
		if (old == &space->mapping)
			return;
		space_visit_changes(space->left, before, visit, context);
		if (!covers(old, &space->mapping))
			visit(&space->mapping, context);
	}
}

static struct space *node_new(const struct mapping *mapping, bool *failed)
{
	struct space *node = malloc(sizeof(*node));
	uint64_t noise = hash_number((uintptr_t)node);

	if (!node) {
		*failed = true;
		return NULL;
	}
	/* A file cannot know where malloc() puts things, so it cannot unbalance the tree. */
	*node = (struct space){ .mapping = *mapping,
				.priority = hash_number(noise * noise),
				.references = 1 };
	return node;
}

/* Trades a reference for a node that may be changed. Without memory, its subtree is lost. */
static struct space *own(struct space *node, bool *failed)
{
	struct space *copy;

	if (!node || node->references == 1)
		return node;
	copy = node_new(&node->mapping, failed);
	if (copy) {
		copy->priority = node->priority;
		copy->left = space_hold(node->left);
		copy->right = space_hold(node->right);
	}
	space_drop(node);
	return copy;
}

/* Leaves in *@tree the mappings that start below @address, and returns the others. */
static struct space *split(struct space **tree, uint64_t address, bool *failed)
{
	struct space *node = *tree, *rest, **below = tree, **above = &rest;

	while ((node = own(node, failed))) {
		if (node->mapping.start < address) {
			*below = node;
			below = &node->right;
			node = node->right;
		} else {
			*above = node;
			above = &node->left;
			node = node->left;
		}
	}
	*below = *above = NULL;
	return rest;
}

static struct space *join(struct space *below, struct space *above, bool *failed)
{
	struct space *tree, **link = &tree;

	while ((below = own(below, failed)) && (above = own(above, failed))) {
		if (below->priority > above->priority) {
			*link = below;
			link = &below->right;
			below = below->right;
		} else {
			*link = above;
			link = &above->left;
			above = above->left;
		}
	}
	*link = below ?: above;
	return tree;
}

static void append(struct space **tree, const struct mapping *mapping, bool *failed)
{
	if (mapping->binary && mapping->start < mapping->end)
		*tree = join(*tree, node_new(mapping, failed), failed);
}

int space_map(struct space **space, const struct mapping *mapping)
{
	const struct mapping *first = space_find(*space, mapping->start);
	const struct mapping *last = space_find(*space, mapping->end - 1);
	struct mapping head = first ? *first : *mapping, tail = last ? *last : *mapping;
	struct space *covered, *above;
	bool failed = false;

	if (mapping->start >= mapping->end)
		return 0;
	head.end = mapping->start;
	tail.offset += mapping->end - tail.start;
	tail.start = mapping->end;

	covered = split(space, head.start, &failed);
	above = split(&covered, mapping->end, &failed);
	space_drop(covered);
	append(space, &head, &failed);
	append(space, mapping, &failed);
	append(space, &tail, &failed);
	*space = join(*space, above, &failed);
	return failed ? fail_no_memory() : 0;
}
