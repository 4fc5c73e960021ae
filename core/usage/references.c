// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "records.h"
#include "references.h"
#include "util.h"

struct reference {
	uint32_t id;
	union {
		struct sbmon_holder holder;
		struct sbmon_attachment attachment;
	};
	char strings[];
};

static struct reference *reference_of(void *item)
{
	return container_of(item, struct reference, holder);
}

static struct reference *add(struct reference_list *list, uint32_t id, size_t strings_size)
{
	struct reference *reference;

	if (array_reserve(&list->items, &list->capacity, list->count + 1, sizeof(*list->items)))
		return NULL;
	reference = calloc(1, sizeof(*reference) + strings_size);
	if (!reference)
		return NULL;
	reference->id = id;
	list->items[list->count++] = &reference->holder;
	return reference;
}

int references_add_holders(struct references *references, const struct record *record)
{
	const struct record_usage_holder *items = record->body;

	if (record->size % sizeof(*items))
		return record_malformed(record);
	for (size_t i = 0; i < record->size / sizeof(*items); i++) {
		struct reference *reference = add(&references->holders, items[i].id, 0);

		if (!reference)
			return fail_no_memory();
		reference->holder.pid = items[i].pid;
		copy_comm(reference->holder.comm, items[i].comm, sizeof(items[i].comm));
	}
	return 0;
}

int references_add_attachment(struct references *references, const struct record *record)
{
	const struct record_usage_attachment *body = record->body;
	const char *kind = record_string(record, sizeof(*body));
	size_t kind_size = kind ? strlen(kind) + 1 : 0;
	struct reference *reference;

	if (!kind || !record_string(record, sizeof(*body) + kind_size))
		return record_malformed(record);
	reference = add(&references->attachments, body->id, record->size - sizeof(*body));
	if (!reference)
		return fail_no_memory();
	memcpy(reference->strings, kind, record->size - sizeof(*body));
	reference->attachment =
		(struct sbmon_attachment){ reference->strings, reference->strings + kind_size };
	return 0;
}

static int compare_numbers(int64_t a, int64_t b)
{
	return (a > b) - (a < b);
}

static int compare_holders(const void *left, const void *right)
{
	const struct reference *a = reference_of(*(void *const *)left),
			       *b = reference_of(*(void *const *)right);

	return compare_numbers(a->id, b->id) ?: compare_numbers(a->holder.pid, b->holder.pid);
}

static int compare_attachments(const void *left, const void *right)
{
	const struct reference *a = reference_of(*(void *const *)left),
			       *b = reference_of(*(void *const *)right);

	if (a->id != b->id)
		return compare_numbers(a->id, b->id);
	return strcmp(a->attachment.kind, b->attachment.kind) ?:
		       strcmp(a->attachment.target, b->attachment.target);
}

static void settle(struct reference_list *list, int (*compare)(const void *, const void *))
{
	size_t kept = 1;

	if (!list->count)
		return;
	qsort(list->items, list->count, sizeof(*list->items), compare);
	for (size_t i = 1; i < list->count; i++)
		if (compare(&list->items[kept - 1], &list->items[i]))
			list->items[kept++] = list->items[i];
		else
			free(reference_of(list->items[i]));
	list->count = kept;
}

void references_sort(struct references *references)
{
	settle(&references->holders, compare_holders);
	settle(&references->attachments, compare_attachments);
}

/* The index of the first item whose program's id is not below @id. */
static size_t first_from(const struct reference_list *list, uint64_t id)
{
	size_t low = 0, high = list->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (reference_of(list->items[middle])->id < id)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static const void *range(const struct reference_list *list, uint64_t id, uint32_t *count)
{
	size_t first = first_from(list, id);

	*count = first_from(list, id + 1) - first;
	return *count ? &list->items[first] : NULL;
}

void references_fill(const struct references *references, struct sbmon_prog_usage *usage)
{
	usage->holders = range(&references->holders, usage->prog->id, &usage->nr_holders);
	usage->attachments =
		range(&references->attachments, usage->prog->id, &usage->nr_attachments);
}

static void release(struct reference_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(reference_of(list->items[i]));
	free(list->items);
	*list = (struct reference_list){};
}

void references_release(struct references *references)
{
	release(&references->holders);
	release(&references->attachments);
}
