// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cells.h"
#include "listing.h"

#define MAX_INDENT 32

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

struct sorting {
	enum column_type type;
	int column, sign;
};

struct node {
	const struct row *row;
	struct node *parent, *child, *sibling;
};

static void *allocate(struct frame *frame, size_t count, size_t size)
{
	return obstack_alloc(&frame->memory, (int)(count * size));
}

bool column_is_sortable(const struct column *column)
{
	return column->title && column->type != COLUMN_TREND;
}

int column_named(const struct layout *layout, const char *name)
{
	for (int i = 0; i < layout->nr_columns; i++) {
		const struct column *column = &layout->columns[i];
		size_t length = column->title ? strcspn(column->title, "%/") : 0;

		if (column->type >= COLUMN_TREND)
			continue;
		if (column->key && !strcasecmp(name, column->key))
			return i;
		/* "cpu" will do for "CPU%". */
		if (length && strlen(name) >= length &&
		    !strncasecmp(name, column->title, strlen(name)))
			return i;
	}
	return -1;
}

bool order_rises(const struct layout *layout, struct order order)
{
	enum column_type type = layout->columns[order.column].type;

	return (type == COLUMN_TEXT || type == COLUMN_ID) != order.reversed;
}

static bool holders_match(const struct holders *holders, const char *filter)
{
	for (uint32_t i = 0; i < holders->count; i++)
		if (strcasestr(holders->all[i].comm, filter) ||
		    !strcmp(FIGURE(COLUMN_ID, number, holders->all[i].pid), filter))
			return true;
	return false;
}

static bool attachments_match(const struct attachments *attachments, const char *filter)
{
	for (uint32_t i = 0; i < attachments->count; i++)
		if (strcasestr(attachments->all[i].kind, filter) ||
		    strcasestr(attachments->all[i].target, filter))
			return true;
	return false;
}

static bool cell_matches(enum column_type type, union cell cell, const char *filter)
{
	switch (type) {
	case COLUMN_TEXT:
		return cell.text && strcasestr(cell.text, filter);
	case COLUMN_ID:
		return isdigit((unsigned char)*filter) &&
		       !strcmp(figure_of(type, cell).text, filter);
	case COLUMN_HOLDERS:
		return holders_match(cell.holders, filter);
	case COLUMN_ATTACHMENTS:
		return attachments_match(cell.attachments, filter);
	default:
		return false;
	}
}

static bool row_matches(const struct layout *layout, const struct row *row, const char *filter)
{
	for (int i = 0; *filter && i < layout->nr_columns; i++)
		if (cell_matches(layout->columns[i].type, row->cells[i], filter))
			return true;
	return !*filter;
}

static int compare_cells(enum column_type type, union cell a, union cell b)
{
	if (type == COLUMN_TEXT)
		return strcasecmp(a.text, b.text);
	if (type == COLUMN_RATE || type == COLUMN_PERCENT)
		return COMPARE(a.real, b.real);
	/* Times of day start again at midnight, but the keys of their rows rise. */
	return type == COLUMN_CLOCK ? 0 : COMPARE(a.number, b.number);
}

/* What is unknown comes last either way. */
static int compare_rows(const void *left, const void *right, void *context)
{
	const struct row *a = *(const struct row *const *)left,
			 *b = *(const struct row *const *)right;
	const struct sorting *by = context;
	union cell first = a->cells[by->column], second = b->cells[by->column];
	bool known = cell_is_known(by->type, first);
	int result = cell_is_known(by->type, second) - known;

	if (!result && known)
		result = by->sign * compare_cells(by->type, first, second);
	return result ?: (by->type == COLUMN_CLOCK ? by->sign : 1) * COMPARE(a->key, b->key);
}

static int compare_paths(const void *left, const void *right)
{
	const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;

	return strcmp(a->row->cells[0].text, b->row->cells[0].text);
}

struct prefix {
	const char *path;
	size_t length;
};

static int compare_prefix(const void *key, const void *entry)
{
	const char *path = (*(struct node *const *)entry)->row->cells[0].text;
	const struct prefix *prefix = key;

	return strncmp(prefix->path, path, prefix->length) ?: -(path[prefix->length] != '\0');
}

static struct node *find_parent(struct node **by_path, size_t count, const char *path)
{
	const char *slash = strrchr(path, '/');
	struct prefix prefix = { path, slash && slash != path ? (size_t)(slash - path) : 1 };
	struct node **found;

	if (!slash || !slash[1])
		return NULL;
	found = bsearch(&prefix, by_path, count, sizeof(void *), compare_prefix);
	return found ? *found : NULL;
}

/* Hangs the rows below @top. Siblings keep their order. */
static void build_tree(const struct listing *listing, struct frame *frame, struct node *top)
{
	struct node *nodes = allocate(frame, listing->count, sizeof(*nodes));
	struct node **by_path = allocate(frame, listing->count, sizeof(void *));

	for (size_t i = 0; i < listing->count; i++) {
		nodes[i] = (struct node){ .row = listing->rows[i] };
		by_path[i] = &nodes[i];
	}
	qsort(by_path, listing->count, sizeof(void *), compare_paths);
	for (size_t i = listing->count; i--;) {
		struct node *node = &nodes[i];

		node->parent =
			find_parent(by_path, listing->count, node->row->cells[0].text) ?: top;
		node->sibling = node->parent->child;
		node->parent->child = node;
	}
}

static void arrange_as_tree(struct listing *listing, struct frame *frame)
{
	struct node top = {}, *node;
	int depth = 0;

	build_tree(listing, frame, &top);
	listing->depths = allocate(frame, listing->count, sizeof(int));
	node = top.child;
	for (size_t i = 0; node; i++) {
		listing->rows[i] = node->row;
		listing->depths[i] = depth;
		if (node->child) {
			node = node->child;
			depth++;
			continue;
		}
		for (; !node->sibling && depth; depth--)
			node = node->parent;
		node = node->sibling;
	}
}

static void trim(char *to, const char *from)
{
	size_t length =
		snprintf(to, FILTER_SIZE, "%.*s", FILTER_SIZE - 1, from + strspn(from, " "));

	while (length && to[length - 1] == ' ')
		to[--length] = '\0';
}

struct listing listing_of(struct frame *frame, enum tab tab, struct order order, const char *filter)
{
	const struct layout *layout = layouts[tab];
	const struct table *table = &frame->tables[tab];
	struct sorting by = { layout->columns[order.column].type, order.column,
			      order_rises(layout, order) ? 1 : -1 };
	struct listing listing = { .rows = allocate(frame, table->count, sizeof(void *)) };
	char wanted[FILTER_SIZE];

	trim(wanted, filter);
	for (size_t i = 0; i < table->count; i++)
		if (row_matches(layout, table->rows[i], wanted))
			listing.rows[listing.count++] = table->rows[i];
	qsort_r(listing.rows, listing.count, sizeof(void *), compare_rows, &by);
	if (layout->tree && listing.count == table->count)
		arrange_as_tree(&listing, frame);
	return listing;
}

const struct row **listing_indented(const struct listing *listing, struct frame *frame,
				    enum tab tab)
{
	size_t size = sizeof(struct row) + layouts[tab]->nr_columns * sizeof(union cell);
	const struct row **rows;

	if (!listing->depths)
		return listing->rows;
	rows = allocate(frame, listing->count, sizeof(void *));
	for (size_t i = 0; i < listing->count; i++) {
		struct row *row = obstack_copy(&frame->memory, listing->rows[i], (int)size);
		int indent = 2 * listing->depths[i];

		rows[i] = row;
		if (!indent)
			continue;
		obstack_printf(&frame->memory, "%*s%s%c", indent < MAX_INDENT ? indent : MAX_INDENT,
			       "", strrchr(row->cells[0].text, '/') + 1, '\0');
		row->cells[0].text = obstack_finish(&frame->memory);
	}
	return rows;
}
