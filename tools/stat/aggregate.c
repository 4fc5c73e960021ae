// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "aggregate.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static struct series series_of(double value)
{
	return (struct series){ value, (long double)value * value };
}

static void series_add(struct series *series, struct series more)
{
	series->sum += more.sum;
	series->squares += more.squares;
}

double aggregate_mean(const struct aggregate *aggregate, const struct series *series)
{
	return (double)(series->sum / aggregate->runs);
}

double aggregate_error(const struct aggregate *aggregate, const struct series *series)
{
	long double runs = aggregate->runs,
		    spread = series->squares - series->sum * series->sum / runs;

	return runs > 1 && spread > 0 ? sqrt((double)(spread / (runs - 1) / runs)) : 0;
}

static int copy_heading(struct aggregate *aggregate, const struct sbmon_counts *counts)
{
	aggregate->kinds = counts->kinds;
	aggregate->flags = counts->flags;
	aggregate->title = strdup(counts->title);
	aggregate->counters = calloc(counts->nr_counters, sizeof(*aggregate->counters));
	if (!aggregate->title || !aggregate->counters)
		return -ENOMEM;
	while (aggregate->nr_counters < counts->nr_counters) {
		struct sbmon_counter *counter = &aggregate->counters[aggregate->nr_counters];

		*counter = *counts->counters[aggregate->nr_counters++];
		counter->name = strdup(counter->name);
		counter->unit = strdup(counter->unit);
		if (!counter->name || !counter->unit)
			return -ENOMEM;
	}
	return 0;
}

static bool has_run(const struct aggregate *aggregate, const struct sbmon_value *values)
{
	for (size_t i = 0; i < aggregate->nr_counters; i++)
		if (values[i].enabled_ns && aggregate->counters[i].meaning != SBMON_MEANS_WALL_TIME)
			return true;
	return false;
}

static int append_row(struct aggregate *aggregate, const struct sbmon_row *row, unsigned int flags)
{
	const struct sbmon_value *values = flags & AGGREGATE_DELTAS ? row->delta : row->total;
	size_t cells_size = aggregate->nr_counters * sizeof(struct cell),
	       name_size = strlen(row->name) + 1;
	struct aggregate_row *copy;

	if (flags & AGGREGATE_DELTAS && is_task_kind(row->kind) && !has_run(aggregate, values))
		return 0;
	copy = malloc(sizeof(*copy) + cells_size + name_size);
	if (!copy)
		return -ENOMEM;
	copy->row = *row;
	copy->row.total = copy->row.delta = NULL;
	copy->row.name = memcpy((char *)copy->cells + cells_size, row->name, name_size);
	for (size_t i = 0; i < aggregate->nr_counters; i++) {
		struct sbmon_value value = values[i];

		if (flags & AGGREGATE_UNSCALED)
			value.running_ns = value.enabled_ns;
		copy->cells[i] =
			(struct cell){ series_of(sbmon_estimate(&aggregate->counters[i], &value)),
				       values[i].enabled_ns, values[i].running_ns };
	}
	aggregate->rows[aggregate->nr_rows++] = copy;
	return 0;
}

static int compare_rows(const void *left, const void *right)
{
	const struct sbmon_row *a = &(*(struct aggregate_row *const *)left)->row;
	const struct sbmon_row *b = &(*(struct aggregate_row *const *)right)->row;

	if (a->kind != b->kind)
		return ORDER(a->kind, b->kind);
	if (is_task_kind(a->kind))
		return ORDER(a->serial, b->serial);
	return ORDER(a->pattern, b->pattern) ?: strcmp(a->name, b->name) ?: ORDER(a->cpu, b->cpu);
}

/* Joins each row to its like from the earlier runs. */
static void merge_rows(struct aggregate *aggregate)
{
	size_t kept = 0;

	qsort(aggregate->rows, aggregate->nr_rows, sizeof(void *), compare_rows);
	for (size_t i = 0; i < aggregate->nr_rows; i++) {
		struct aggregate_row *row = aggregate->rows[i];

		if (!kept || compare_rows(&aggregate->rows[kept - 1], &row)) {
			aggregate->rows[kept++] = row;
			continue;
		}
		for (size_t column = 0; column < aggregate->nr_counters; column++) {
			struct cell *sum = &aggregate->rows[kept - 1]->cells[column];

			series_add(&sum->value, row->cells[column].value);
			sum->enabled_ns += row->cells[column].enabled_ns;
			sum->running_ns += row->cells[column].running_ns;
		}
		free(row);
	}
	aggregate->nr_rows = kept;
}

int aggregate_add(struct aggregate *aggregate, const struct sbmon_counts *counts,
		  unsigned int flags)
{
	struct aggregate_row **rows = reallocarray(
		aggregate->rows, aggregate->nr_rows + counts->nr_rows + 1, sizeof(void *));
	int error;

	if (!rows)
		return -ENOMEM;
	aggregate->rows = rows;
	error = aggregate->runs ? 0 : copy_heading(aggregate, counts);
	for (size_t i = 0; !error && i < counts->nr_rows; i++)
		error = append_row(aggregate, counts->rows[i], flags);
	if (error)
		return error;
	merge_rows(aggregate);

	aggregate->runs++;
	series_add(&aggregate->elapsed_ns,
		   series_of((double)(flags & AGGREGATE_DELTAS ? counts->interval_ns :
								 counts->elapsed_ns)));
	aggregate->user_ns = counts->user_ns;
	aggregate->system_ns = counts->system_ns;
	return 0;
}

void aggregate_release(struct aggregate *aggregate)
{
	for (size_t i = 0; i < aggregate->nr_rows; i++)
		free(aggregate->rows[i]);
	for (size_t i = 0; i < aggregate->nr_counters; i++) {
		free((char *)aggregate->counters[i].name);
		free((char *)aggregate->counters[i].unit);
	}
	free(aggregate->rows);
	free(aggregate->counters);
	free(aggregate->title);
	*aggregate = (struct aggregate){};
}
