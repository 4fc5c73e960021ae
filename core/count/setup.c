// SPDX-License-Identifier: GPL-2.0-only
/* Reads the notes that say what a run counts. They may come from a stranger's file. */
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
	const struct note_count_setup *note = record->body;
	const char *strings[STRINGS];
	int error;

	if (counts->nr_announced || !read_strings(record, sizeof(*note), strings, STRINGS) ||
	    !note->nr_events || note->nr_events > COUNT_MAX_EVENTS ||
	    note->nr_pmu_events > COUNT_MAX_PMU_EVENTS)
		return record_malformed(record);
	counts->accounts.nr_counters = counts->nr_announced = note->nr_events;
	counts->nr_pmu_events = note->nr_pmu_events;
	counts->public =
		(struct sbmon_counts){ .title = strdup(strings[TITLE]),
				       .kinds = note->rows,
				       .flags = note->flags & ~COUNT_PERIODIC,
				       .periodic = note->flags & COUNT_PERIODIC,
				       .counters = calloc(note->nr_events, sizeof(void *)) };
	if (!counts->public.title || !counts->public.counters)
		return fail_no_memory();

	error = patterns_parse_cgroups(&counts->patterns, strings[CGROUPS]) ?:
			numbers_parse_cpus(&counts->cpus, strings[CPUS]);
	if (error)
		return error;
	if (!counts->cpus.count)
		return record_malformed(record);
	counts->counters = calloc(note->nr_events, sizeof(*counts->counters));
	return counts->counters ? 0 : fail_no_memory();
}

int counts_add_event(struct counts *counts, const struct record *record)
{
	enum {
		NAME,
		UNIT,
		STRINGS
	};
	const struct note_count_event *note = record->body;
	struct counter *counter;
	const char *strings[STRINGS];
	double scale;

	if (counts->public.nr_counters == counts->nr_announced ||
	    !read_strings(record, offsetof(struct note_count_event, strings), strings, STRINGS))
		return record_malformed(record);
	memcpy(&scale, &note->scale, sizeof(scale));
	if (!(scale >= 0 && scale <= MAX_SCALE) || note->source > SOURCE_PMU ||
	    (note->source == SOURCE_PMU && note->slot >= counts->nr_pmu_events))
		return record_malformed(record);

	counter = &counts->counters[counts->public.nr_counters];
	*counter = (struct counter){ .source = note->source, .slot = note->slot };
	counter->public = (struct sbmon_counter){
		.name = strdup(strings[NAME]),
		.unit = strdup(strings[UNIT]),
		.scale = scale,
		.meaning = note->meaning <= SBMON_MEANS_CACHE_MISSES ? note->meaning :
								       SBMON_MEANS_OTHER,
		.supported = note->source != SOURCE_NONE,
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
