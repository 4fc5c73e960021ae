// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "series.h"

/* One allocation has the values, then the key, then the labels. */
static struct series *add(struct series_set *set, const void *key, size_t key_size,
			  const char *labels)
{
	size_t labels_size = strlen(labels);
	struct series *series = calloc(1, sizeof(*series) + set->nr_values * sizeof(double) +
						  key_size + labels_size + 1);
	char *kept_key;

	if (!series)
		return NULL;
	kept_key = memcpy(series->values + set->nr_values, key, key_size);
	series->labels = memcpy(kept_key + key_size, labels, labels_size + 1);
	HASH_ADD_KEYPTR(hh, set->all, kept_key, key_size, series);
	if (series->hh.tbl)
		return series;
	free(series);
	return NULL;
}

void series_begin(struct series_set *set, uint64_t now)
{
	set->now = now;
	set->nr_overflowed = 0;
}

static struct series *overflow(struct series_set *set)
{
	set->nr_overflowed++;
	set->overflow = set->overflow ?: add(set, "", 0, set->overflow_labels);
	return set->overflow;
}

struct series *series_visit(struct series_set *set, const void *key, size_t key_size,
			    char *(*describe)(const void *subject), const void *subject)
{
	struct series *series;
	char *labels;

	HASH_FIND(hh, set->all, key, key_size, series);
	if (!series && HASH_COUNT(set->all) - !!set->overflow >= set->limits.most)
		return overflow(set);
	if (!series) {
		labels = describe(subject);
		series = labels ? add(set, key, key_size, labels) : NULL;
		free(labels);
	}
	if (series) {
		series->seen_at = set->now;
		series->scraped = false;
	}
	return series;
}

static void drop(struct series_set *set, struct series *series)
{
	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it cannot follow uthash's head. */
	HASH_DELETE(hh, set->all, series);
	free(series);
}

void series_end(struct series_set *set)
{
	struct series *series, *next;

	HASH_ITER(hh, set->all, series, next)
		if (series != set->overflow && series->scraped &&
		    set->now - series->seen_at > set->limits.linger_ns)
			drop(set, series);
}

void series_mark_scraped(struct series_set *set)
{
	for (struct series *series = set->all; series; series = series->hh.next)
		series->scraped = true;
}

void series_release(struct series_set *set)
{
	struct series *series = set->all, *next;

	HASH_CLEAR(hh, set->all);
	for (; series; series = next) {
		next = series->hh.next;
		free(series);
	}
	set->overflow = NULL;
}
