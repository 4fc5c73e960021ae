// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define uthash_fatal(message) out_of_memory()
#include <uthash.h>

#include "command.h"
#include "set.h"

struct member {
	UT_hash_handle hh;
	uint32_t number;
	_Alignas(8) char item[];
};

static _Noreturn void out_of_memory(void)
{
	complain("out of memory: narrow the report with --pid, --comm or --state");
	_exit(EXIT_FAILURE);
}

void grow(void *array, size_t *capacity, size_t count, size_t size)
{
	size_t larger = MAX(count, 2 * *capacity);
	char *items;

	if (count <= *capacity)
		return;
	items = reallocarray(*(void **)array, larger, size);
	if (!items)
		out_of_memory();
	memset(items + *capacity * size, 0, (larger - *capacity) * size);
	*(void **)array = items;
	*capacity = larger;
}

/* A word at a time, which is several times faster than uthash's own. */
static unsigned int hash_bytes(const void *bytes, size_t size)
{
	const uint64_t odd = 0x9e3779b97f4a7c15ULL;
	/* The load address is a seed that no file can know. */
	uint64_t hash = (uintptr_t)hash_bytes + size, word;
	const char *at = bytes;

	for (; size >= sizeof(word); at += sizeof(word), size -= sizeof(word)) {
		memcpy(&word, at, sizeof(word));
		hash = (hash ^ word) * odd;
		hash ^= hash >> 29;
	}
	for (word = 0; size; size--)
		word = word << 8 | (uint8_t)*at++;
	return (hash ^ word) * odd >> 32;
}

void *set_find(const struct set *set, const void *key, size_t key_size)
{
	struct member *member;

	HASH_FIND_BYHASHVALUE(hh, set->table, key, key_size, hash_bytes(key, key_size), member);
	return member ? member->item : NULL;
}

void *set_get(struct set *set, const void *key, size_t key_size, size_t size)
{
	unsigned int hash = hash_bytes(key, key_size);
	struct member *member;

	HASH_FIND_BYHASHVALUE(hh, set->table, key, key_size, hash, member);
	if (member)
		return member->item;
	member = calloc(1, sizeof(*member) + size + key_size + 1);
	if (!member)
		out_of_memory();
	member->number = set->count;
	memcpy(member->item + size, key, key_size);
	HASH_ADD_KEYPTR_BYHASHVALUE(hh, set->table, member->item + size, key_size, hash, member);
	grow(&set->all, &set->capacity, set->count + 1, sizeof(*set->all));
	set->all[set->count++] = member->item;
	return member->item;
}

const char *set_text(struct set *set, const char *text)
{
	return text ? set_get(set, text, strlen(text), 0) : NULL;
}

static struct member *member_of(const void *item)
{
	return (struct member *)((char *)item - offsetof(struct member, item));
}

uint32_t set_number(const void *item)
{
	return member_of(item)->number;
}

/* Ties keep the order of adding, so that the output never depends on qsort(). */
static int compare_items(const void *left, const void *right, void *compare)
{
	const void *a = *(void *const *)left, *b = *(void *const *)right;

	return ((int (*)(const void *, const void *))compare)(a, b) ?:
		       ascending(set_number(a), set_number(b));
}

void set_sort(struct set *set, int (*compare)(const void *a, const void *b))
{
	if (set->count)
		qsort_r(set->all, set->count, sizeof(*set->all), compare_items, (void *)compare);
}

void set_release(struct set *set)
{
	struct member *member = set->table, *next;

	HASH_CLEAR(hh, set->table);
	for (; member; member = next) {
		next = member->hh.next;
		free(member);
	}
	free(set->all);
	*set = (struct set){};
}
