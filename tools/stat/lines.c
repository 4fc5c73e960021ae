// SPDX-License-Identifier: GPL-2.0-only
/* Puts an aggregate's cells in perf's order, and works out what each line shows. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "format.h"

static void print_cell(struct printer *printer, const struct aggregate *aggregate,
		       const struct aggregate_row *row, size_t column, const char *time)
{
	const struct cell *cell = &row->cells[column];
	char task[SBMON_COMM_SIZE + 16];
	struct line line = {
		.counter = &aggregate->counters[column],
		.time = time,
		.cpu = row->row.cpu,
		.cgroup = row->row.kind == SBMON_ROW_CGROUP ? cgroup_label(&row->row) : NULL,
		.value = aggregate_mean(aggregate, &cell->value),
		.repeated = aggregate->runs > 1,
		.running_ns = cell->running_ns / aggregate->runs,
		.running = cell->running_ns < cell->enabled_ns ?
				   100.0 * (double)cell->running_ns / (double)cell->enabled_ns :
				   100,
	};

	if (is_task_kind(row->row.kind)) {
		snprintf(task, sizeof(task), "%s-%d", row->row.name, row->row.tid ?: row->row.pid);
		line.task = task;
	}
	line.decimals = line.counter->scale == floor(line.counter->scale) ? 0 : 2;
	line.noise = line.value ? 100 * aggregate_error(aggregate, &cell->value) / line.value : 0;
	if (!line.counter->supported)
		line.absence = "<not supported>";
	else if (!cell->running_ns)
		line.absence = "<not counted>";
	else
		line.metric =
			metric_of(&(struct place){ aggregate, row, line.counter }, line.value);
	printer->format->line(printer, &line);
}

static int by_cost(const void *left, const void *right, void *column)
{
	const struct aggregate_row *a = *(struct aggregate_row *const *)left,
				   *b = *(struct aggregate_row *const *)right;
	long double first = a->cells[*(size_t *)column].value.sum,
		    second = b->cells[*(size_t *)column].value.sum;

	if (first != second)
		return first < second ? 1 : -1;
	return a->row.serial < b->row.serial ? -1 : 1;
}

/* The CPUs of one cgroup form a block, and so do all tasks. Each event has its turn in it. */
static size_t block_size(const struct aggregate *aggregate, size_t first)
{
	const struct sbmon_row *head = &aggregate->rows[first]->row;
	size_t end = first + 1;

	while (end < aggregate->nr_rows && aggregate->rows[end]->row.kind == head->kind &&
	       (is_task_kind(head->kind) || !strcmp(aggregate->rows[end]->row.name, head->name)))
		end++;
	return end - first;
}

void print_aggregate(struct printer *printer, struct aggregate *aggregate, const uint64_t *time_ns)
{
	char time[32];

	if (time_ns)
		snprintf(time, sizeof(time), "%llu.%09llu", *time_ns / NSEC_PER_SEC,
			 *time_ns % NSEC_PER_SEC);
	if (printer->format->head)
		printer->format->head(printer, aggregate, time_ns);
	for (size_t first = 0, size; first < aggregate->nr_rows; first += size) {
		struct aggregate_row **block = aggregate->rows + first;

		size = block_size(aggregate, first);
		for (size_t column = 0; column < aggregate->nr_counters; column++) {
			if (is_task_kind(block[0]->row.kind))
				qsort_r(block, size, sizeof(void *), by_cost, &column);
			for (size_t i = 0; i < size; i++)
				print_cell(printer, aggregate, block[i], column,
					   time_ns ? time : NULL);
		}
	}
	if (printer->format->foot)
		printer->format->foot(printer, aggregate, time_ns);
	printer->intervals += !!time_ns;
}
