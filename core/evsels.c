// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sbmon/profile.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "evsels.h"
#include "hash.h"
#include "util.h"

struct evsel_id {
	uint64_t id;
	struct evsel *evsel;
	UT_hash_handle hh;
};

/* The sample id's fields take 8 bytes each. Here they are counted from its end. */
static void locate_sample_id(struct evsel *evsel)
{
	uint64_t fields = evsel->attr.sample_id_all ? evsel->attr.sample_type : 0;
	uint8_t at = 0;

	if (fields & PERF_SAMPLE_IDENTIFIER)
		evsel->id_at = at += 8;
	if (fields & PERF_SAMPLE_CPU)
		evsel->cpu_at = at += 8;
	if (fields & PERF_SAMPLE_STREAM_ID)
		at += 8;
	if (fields & PERF_SAMPLE_ID) {
		at += 8;
		if (!evsel->id_at)
			evsel->id_at = at;
	}
	if (fields & PERF_SAMPLE_TIME)
		evsel->time_at = at += 8;
	if (fields & PERF_SAMPLE_TID)
		evsel->tid_at = at += 8;
	evsel->sample_id_size = at;
}

/* For a file that does not name its events. */
static int name_by_number(struct evsel *evsel)
{
	char name[48];

	snprintf(name, sizeof(name), "%u/%#llx/", evsel->attr.type, evsel->attr.config);
	return evsel_set_name(evsel, name, sizeof(name));
}

int evsels_add(struct evsels *evsels, const void *attr, size_t attr_size, struct evsel **added)
{
	struct evsel *evsel;

	if (evsels->count == EVSELS_MAX)
		return fail(-E2BIG, "more than %d events", EVSELS_MAX);
	if (array_reserve(&evsels->all, &evsels->capacity, evsels->count + 1, sizeof(void *)))
		return -ENOMEM;
	evsel = calloc(1, sizeof(*evsel));
	if (!evsel)
		return fail_no_memory();

	memcpy(&evsel->attr, attr,
	       attr_size < sizeof(evsel->attr) ? attr_size : sizeof(evsel->attr));
	evsel->attr.size = sizeof(evsel->attr);
	evsel->public.attr = &evsel->attr;
	evsel->index = evsels->count;
	locate_sample_id(evsel);
	if (name_by_number(evsel)) {
		free(evsel);
		return -ENOMEM;
	}
	evsels->all[evsels->count++] = evsel;
	*added = evsel;
	return 0;
}

int evsels_add_id(struct evsels *evsels, struct evsel *evsel, uint64_t id)
{
	struct evsel_id *entry;

	hash_find(evsels->ids, id, entry);
	if (entry)
		return 0;
	entry = calloc(1, sizeof(*entry));
	if (!entry)
		return fail_no_memory();
	entry->id = id;
	entry->evsel = evsel;
	hash_add(evsels->ids, id, entry);
	if (hash_added(entry))
		return 0;
	free(entry);
	return fail_no_memory();
}

int evsel_set_name(struct evsel *evsel, const char *name, size_t size)
{
	char *copy = strndup(name, size);

	if (!copy)
		return fail_no_memory();
	free((char *)evsel->public.name);
	evsel->public.name = copy;
	evsel->public.off_cpu =
		evsel->attr.config == PERF_COUNT_SW_BPF_OUTPUT && !strcmp(copy, SBMON_OFFCPU_EVENT);
	return 0;
}

struct evsel *evsels_find(const struct evsels *evsels, uint64_t id)
{
	struct evsel_id *entry;

	if (evsels->own)
		return id - 1 < evsels->count ? evsels->all[id - 1] : NULL;
	hash_find(evsels->ids, id, entry);
	return entry ? entry->evsel : NULL;
}

void evsels_release(struct evsels *evsels)
{
	hash_destroy(evsels->ids, free);
	for (size_t i = 0; i < evsels->count; i++) {
		free((char *)evsels->all[i]->public.name);
		free(evsels->all[i]);
	}
	free(evsels->all);
}
