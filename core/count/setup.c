// SPDX-License-Identifier: GPL-2.0-only
/* Reads the records that say what a run counts. They may come from a stranger's file. */
#include <errno.h>
#include <stdlib.h>

#include "count.h"
#include "util.h"

#define MAX_SCALE 1e18

static bool read_strings(const struct record *record, size_t offset, const char **strings,
			 size_t count)
{
	for (size_t i = 0; i < count; i++) {
		strings[i] = record_string(record, offset);
		if (!strings[i])
			return false;
		offset += strlen(strings[i]) + 1;
	}
	return true;
}

int counts_set_up(struct counts *counts, const struct record *record)
{
	enum {
		TITLE,
		CGROUPS,
		CPUS,
		STRINGS
	};
	const struct record_count_setup *body = record->body;
	const char *strings[STRINGS];
	int error;

	if (counts->nr_announced || !read_strings(record, sizeof(*body), strings, STRINGS) ||
	    !body->nr_events || body->nr_events > COUNT_MAX_EVENTS ||
	    body->nr_pmu_events > COUNT_MAX_PMU_EVENTS)
		return record_malformed(record);
	counts->accounts.nr_counters = counts->nr_announced = body->nr_events;
	counts->nr_pmu_events = body->nr_pmu_events;
	counts->public =
		(struct sbmon_counts){ .title = strdup(strings[TITLE]),
				       .kinds = body->rows,
				       .flags = body->flags & ~COUNT_PERIODIC,
				       .periodic = body->flags & COUNT_PERIODIC,
				       .counters = calloc(body->nr_events, sizeof(void *)) };
	if (!counts->public.title || !counts->public.counters)
		return fail_no_memory();

	error = patterns_parse_cgroups(&counts->patterns, strings[CGROUPS]) ?:
			numbers_parse_cpus(&counts->cpus, strings[CPUS]);
	if (error)
		return error;
	if (!counts->cpus.count)
		return record_malformed(record);
	counts->counters = calloc(body->nr_events, sizeof(*counts->counters));
	return counts->counters ? 0 : fail_no_memory();
}

int counts_add_event(struct counts *counts, const struct record *record)
{
	enum {
		NAME,
		UNIT,
		STRINGS
	};
	const struct record_count_event *body = record->body;
	struct counter *counter;
	const char *strings[STRINGS];
	double scale;

	if (counts->public.nr_counters == counts->nr_announced ||
	    !read_strings(record, offsetof(struct record_count_event, strings), strings, STRINGS))
		return record_malformed(record);
	memcpy(&scale, &body->scale, sizeof(scale));
	if (!(scale >= 0 && scale <= MAX_SCALE) || body->source > SOURCE_PMU ||
	    (body->source == SOURCE_PMU && body->slot >= counts->nr_pmu_events))
		return record_malformed(record);

	counter = &counts->counters[counts->public.nr_counters];
	*counter = (struct counter){ .source = body->source, .slot = body->slot };
	counter->public = (struct sbmon_counter){
		.name = strdup(strings[NAME]),
		.unit = strdup(strings[UNIT]),
		.scale = scale,
		.meaning = body->meaning <= SBMON_MEANS_CACHE_MISSES ? body->meaning :
								       SBMON_MEANS_OTHER,
		.supported = body->source != SOURCE_NONE,
	};
	if (!counter->public.name || !counter->public.unit) {
		free((char *)counter->public.name);
		free((char *)counter->public.unit);
		return fail_no_memory();
	}
	((const struct sbmon_counter **)counts->public.counters)[counts->public.nr_counters++] =
		&counter->public;
	return 0;
}

void counts_release_setup(struct counts *counts)
{
	for (size_t i = 0; i < counts->public.nr_counters; i++) {
		free((char *)counts->counters[i].public.name);
		free((char *)counts->counters[i].public.unit);
	}
	free(counts->counters);
	free((void *)counts->public.counters);
	free((char *)counts->public.title);
	patterns_release(&counts->patterns);
	numbers_release(&counts->cpus);
}
