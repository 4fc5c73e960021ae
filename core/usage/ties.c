// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "records.h"
#include "ties.h"
#include "util.h"

struct tie {
	uint32_t id;
	union {
		struct sbmon_holder holder;
		struct sbmon_attachment attachment;
	};
	char strings[];
};

static struct tie *tie_of(void *item)
{
	return container_of(item, struct tie, holder);
}

static struct tie *add(struct tie_list *list, uint32_t id, size_t strings_size)
{
	struct tie *tie;

	if (array_reserve(&list->items, &list->capacity, list->count + 1, sizeof(*list->items)))
		return NULL;
	tie = calloc(1, sizeof(*tie) + strings_size);
	if (!tie)
		return NULL;
	tie->id = id;
	list->items[list->count++] = &tie->holder;
	return tie;
}

int ties_add_holders(struct ties *ties, const struct record *record)
{
	const struct record_usage_holder *items = record->body;

	if (record->size % sizeof(*items))
		return record_malformed(record);
	for (size_t i = 0; i < record->size / sizeof(*items); i++) {
		struct tie *tie = add(&ties->holders, items[i].id, 0);

		if (!tie)
			return fail_no_memory();
		tie->holder.pid = items[i].pid;
		copy_comm(tie->holder.comm, items[i].comm, sizeof(items[i].comm));
	}
	return 0;
}

int ties_add_attachment(struct ties *ties, const struct record *record)
{
	const struct record_usage_attachment *body = record->body;
	const char *kind = record_string(record, sizeof(*body));
	size_t kind_size = kind ? strlen(kind) + 1 : 0;
	struct tie *tie;

	if (!kind || !record_string(record, sizeof(*body) + kind_size))
		return record_malformed(record);
	tie = add(&ties->attachments, body->id, record->size - sizeof(*body));
	if (!tie)
		return fail_no_memory();
	memcpy(tie->strings, kind, record->size - sizeof(*body));
	tie->attachment = (struct sbmon_attachment){ tie->strings, tie->strings + kind_size };
	return 0;
}

static int compare_numbers(int64_t a, int64_t b)
{
	return (a > b) - (a < b);
}

static int compare_holders(const void *left, const void *right)
{
	const struct tie *a = tie_of(*(void *const *)left), *b = tie_of(*(void *const *)right);

	return compare_numbers(a->id, b->id) ?: compare_numbers(a->holder.pid, b->holder.pid);
}

static int compare_attachments(const void *left, const void *right)
{
	const struct tie *a = tie_of(*(void *const *)left), *b = tie_of(*(void *const *)right);

	if (a->id != b->id)
		return compare_numbers(a->id, b->id);
	return strcmp(a->attachment.kind, b->attachment.kind) ?:
		       strcmp(a->attachment.target, b->attachment.target);
}

static void settle(struct tie_list *list, int (*compare)(const void *, const void *))
{
	size_t kept = 1;

	if (!list->count)
		return;
	qsort(list->items, list->count, sizeof(*list->items), compare);
	for (size_t i = 1; i < list->count; i++)
		if (compare(&list->items[kept - 1], &list->items[i]))
			list->items[kept++] = list->items[i];
		else
			free(tie_of(list->items[i]));
	list->count = kept;
}

void ties_settle(struct ties *ties)
{
	settle(&ties->holders, compare_holders);
	settle(&ties->attachments, compare_attachments);
}

/* The index of the first item whose program's id is not below @id. */
static size_t first_from(const struct tie_list *list, uint64_t id)
{
	size_t low = 0, high = list->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (tie_of(list->items[middle])->id < id)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static const void *range(const struct tie_list *list, uint64_t id, uint32_t *count)
{
	size_t first = first_from(list, id);

	*count = first_from(list, id + 1) - first;
	return *count ? &list->items[first] : NULL;
}

void ties_lend(const struct ties *ties, struct sbmon_prog_usage *usage)
{
	usage->holders = range(&ties->holders, usage->prog->id, &usage->nr_holders);
	usage->attachments = range(&ties->attachments, usage->prog->id, &usage->nr_attachments);
}

static void release(struct tie_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(tie_of(list->items[i]));
	free(list->items);
	*list = (struct tie_list){};
}

void ties_release(struct ties *ties)
{
	release(&ties->holders);
	release(&ties->attachments);
}
