// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "frame.h"

#define obstack_chunk_alloc malloc
#define obstack_chunk_free free

#define CHUNK_SIZE 32000
#define DAY_MS (24 * 60 * 60 * 1000LL)

const struct layout *const layouts[TABS] = {
	[TAB_PROGRAMS] = &programs_layout,
	[TAB_CGROUPS] = &cgroups_layout,
	[TAB_PROCESSES] = &processes_layout,
	[TAB_LOADS] = &loads_layout,
};

struct frame *frame_new(void)
{
	struct frame *frame = calloc(1, sizeof(*frame));

	if (frame)
		obstack_begin(&frame->memory, CHUNK_SIZE);
	return frame;
}

void frame_free(struct frame *frame)
{
	if (!frame)
		return;
	obstack_free(&frame->memory, NULL);
	free(frame);
}

void frame_reserve(struct frame *frame, enum tab tab, size_t count)
{
	frame->tables[tab].rows = obstack_alloc(&frame->memory, (int)(count * sizeof(void *)));
	frame->tables[tab].count = 0;
}

union cell *frame_add(struct frame *frame, enum tab tab, uint64_t key)
{
	size_t size = sizeof(struct row) + layouts[tab]->nr_columns * sizeof(union cell);
	struct row *row = obstack_alloc(&frame->memory, (int)size);
	struct table *table = &frame->tables[tab];

	row->key = key;
	table->rows[table->count++] = row;
	return row->cells;
}

const char *frame_keep(struct frame *frame, const char *text)
{
	return text ? obstack_copy0(&frame->memory, text, (int)strlen(text)) : NULL;
}

const char *frame_process(struct frame *frame, const char *comm, int32_t pid, uint32_t others)
{
	char text[SBMON_COMM_SIZE + 32];
	int length;

	if (!pid && !*comm)
		return NULL;
	/* One outside our pid namespace has no id. */
	length = snprintf(text, sizeof(text), pid ? "%s[%d]" : "%s", comm, pid);
	if (others)
		snprintf(text + length, sizeof(text) - length, " +%u", others);
	return frame_keep(frame, text);
}

double per_second(uint64_t count, uint64_t interval_ns)
{
	return interval_ns ? 1e9 * (double)count / (double)interval_ns : NAN;
}

double percent_of(uint64_t ns, uint64_t interval_ns)
{
	return per_second(ns, interval_ns) / 1e7;
}

uint64_t clock_of(const struct sbmon_event *event)
{
	int64_t ms = event->wall_ns / 1000000 + event->utc_offset * 1000LL;

	return event->wall_ns ? (uint64_t)((ms % DAY_MS + DAY_MS) % DAY_MS) : UNKNOWN;
}
