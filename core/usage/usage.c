// SPDX-License-Identifier: GPL-2.0-only
/* Turns the readings of the BPF programs into SBMON_BPF_USAGE. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "records.h"
#include "references.h"
#include "usage.h"
#include "util.h"

struct readings {
	struct record_usage_reading *all; /* by rising id */
	size_t count, capacity;
};

struct usage {
	struct state *state;
	struct readings present, previous;
	struct references references, arriving;
	bool measured;
	uint64_t measured_at;

	/* The event points to each row, so that later releases may make rows larger. */
	struct sbmon_prog_usage *rows;
	const struct sbmon_prog_usage **pointers;
	size_t rows_capacity, pointers_capacity;
};

static int add_readings(struct readings *readings, const struct record *record)
{
	const struct record_usage_reading *items = record->body;
	size_t count = record->size / sizeof(*items);

	if (record->size % sizeof(*items))
		return record_malformed(record);
	if (array_reserve(&readings->all, &readings->capacity, readings->count + count,
			  sizeof(*items)))
		return -ENOMEM;
	/* If the last measurement's end was lost, its readings are still here. */
	for (size_t i = 0; i < count; i++) {
		if (readings->count && items[i].id <= readings->all[readings->count - 1].id)
			readings->count = 0;
		readings->all[readings->count++] = items[i];
	}
	return 0;
}

/* What a program had at the last measurement. @cursor serves ids in rising order. */
static struct record_usage_reading baseline(const struct usage *usage,
					    const struct record_usage_reading *reading,
					    size_t *cursor)
{
	const struct readings *previous = &usage->previous;

	if (!usage->measured)
		return *reading;
	while (*cursor < previous->count && previous->all[*cursor].id < reading->id)
		++*cursor;
	if (*cursor < previous->count && previous->all[*cursor].id == reading->id)
		return previous->all[*cursor];
	return (struct record_usage_reading){};
}

static uint64_t growth(uint64_t from, uint64_t to)
{
	return to > from ? to - from : 0;
}

static void make_rows(struct usage *usage, struct sbmon_bpf_usage *result)
{
	size_t cursor = 0;

	for (size_t i = 0; i < usage->present.count; i++) {
		struct record_usage_reading *reading = &usage->present.all[i];
		struct record_usage_reading before = baseline(usage, reading, &cursor);
		const struct prog *prog = progs_find(&usage->state->progs, reading->id);
		struct sbmon_prog_usage *row = &usage->rows[result->nr_progs];

		/* A loss has hidden its load: what it used waits until a scan finds it. */
		if (!prog) {
			reading->runs = before.runs;
			reading->run_ns = before.run_ns;
			continue;
		}
		*row = (struct sbmon_prog_usage){ .prog = &prog->public,
						  .runs = growth(before.runs, reading->runs),
						  .run_ns = growth(before.run_ns, reading->run_ns),
						  .total_runs = reading->runs,
						  .total_run_ns = reading->run_ns,
						  .bytes = reading->bytes,
						  .map_bytes = reading->map_bytes };
		if (prog->details && prog->details->flags & PROG_OWN)
			result->own_run_ns += row->run_ns;
		if (prog->flags & SBMON_UNTARGETED)
			continue;
		references_fill(&usage->references, row);
		usage->pointers[result->nr_progs++] = row;
	}
}

static void take_references(struct usage *usage)
{
	references_release(&usage->references);
	usage->references = usage->arriving;
	usage->arriving = (struct references){};
	references_sort(&usage->references);
}

static int finish(struct usage *usage, const struct record *record)
{
	const struct record_usage_done *body = record->body;
	struct sbmon_bpf_usage result = {};
	struct sbmon_event event = { .kind = SBMON_BPF_USAGE, .bpf_usage = &result };
	struct readings spare = usage->previous;
	size_t count = usage->present.count;

	if (record->size < sizeof(*body))
		return record_malformed(record);
	if (body->flags & USAGE_SCANNED)
		take_references(usage);
	if (array_reserve(&usage->rows, &usage->rows_capacity, count, sizeof(*usage->rows)) ||
	    array_reserve(&usage->pointers, &usage->pointers_capacity, count, sizeof(void *)))
		return -ENOMEM;

	result.interval_ns = usage->measured ? growth(usage->measured_at, body->read_at) : 0;
	result.progs = usage->pointers;
	result.map_bytes = body->map_bytes;
	make_rows(usage, &result);
	state_emit(usage->state, &event);

	usage->previous = usage->present;
	usage->present = spare;
	usage->present.count = 0;
	usage->measured = true;
	usage->measured_at = body->read_at;
	return 0;
}

static int apply(const struct record *record, void *context)
{
	struct usage *usage = context;

	switch (record->kind) {
	case RECORD_USAGE_READINGS:
		return add_readings(&usage->present, record);
	case RECORD_USAGE_HOLDERS:
		return references_add_holders(&usage->arriving, record);
	case RECORD_USAGE_ATTACHMENT:
		return references_add_attachment(&usage->arriving, record);
	case RECORD_USAGE_DONE:
		return finish(usage, record);
	default:
		return 0;
	}
}

static void release(void *context)
{
	struct usage *usage = context;

	free(usage->present.all);
	free(usage->previous.all);
	references_release(&usage->references);
	references_release(&usage->arriving);
	free(usage->rows);
	free(usage->pointers);
	free(usage);
}

int usage_register(struct state *state)
{
	struct usage *usage = calloc(1, sizeof(*usage));
	struct consumer consumer = { .rank = RANK_STATE,
				     .context = usage,
				     .family = RECORD_FAMILY_USAGE,
				     .apply = apply,
				     .release = release };

	if (!usage)
		return fail_no_memory();
	usage->state = state;
	return dispatch_add(&state->dispatch, &consumer);
}
