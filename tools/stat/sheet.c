// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sheet.h"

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

double sheet_mean(const struct sheet *sheet, const struct series *series)
{
	return (double)(series->sum / sheet->runs);
}

double sheet_error(const struct sheet *sheet, const struct series *series)
{
	long double runs = sheet->runs, spread = series->squares - series->sum * series->sum / runs;

	return runs > 1 && spread > 0 ? sqrt((double)(spread / (runs - 1) / runs)) : 0;
}

static int copy_heading(struct sheet *sheet, const struct sbmon_counts *counts)
{
	sheet->kinds = counts->kinds;
	sheet->flags = counts->flags;
	sheet->title = strdup(counts->title);
	sheet->counters = calloc(counts->nr_counters, sizeof(*sheet->counters));
	if (!sheet->title || !sheet->counters)
		return -ENOMEM;
	while (sheet->nr_counters < counts->nr_counters) {
		struct sbmon_counter *counter = &sheet->counters[sheet->nr_counters];

		*counter = *counts->counters[sheet->nr_counters++];
		counter->name = strdup(counter->name);
		counter->unit = strdup(counter->unit);
		if (!counter->name || !counter->unit)
			return -ENOMEM;
	}
	return 0;
}

static bool has_run(const struct sheet *sheet, const struct sbmon_value *values)
{
	for (size_t i = 0; i < sheet->nr_counters; i++)
		if (values[i].enabled_ns && sheet->counters[i].meaning != SBMON_MEANS_WALL_TIME)
			return true;
	return false;
}

static int append_row(struct sheet *sheet, const struct sbmon_row *row, unsigned int flags)
{
	const struct sbmon_value *values = flags & SHEET_DELTAS ? row->delta : row->total;
	size_t cells_size = sheet->nr_counters * sizeof(struct cell),
	       name_size = strlen(row->name) + 1;
	struct sheet_row *copy;

	if (flags & SHEET_DELTAS && is_task_kind(row->kind) && !has_run(sheet, values))
		return 0;
	copy = malloc(sizeof(*copy) + cells_size + name_size);
	if (!copy)
		return -ENOMEM;
	copy->row = *row;
	copy->row.total = copy->row.delta = NULL;
	copy->row.name = memcpy((char *)copy->cells + cells_size, row->name, name_size);
	for (size_t i = 0; i < sheet->nr_counters; i++) {
		struct sbmon_value value = values[i];

		if (flags & SHEET_UNSCALED)
			value.running_ns = value.enabled_ns;
		copy->cells[i] =
			(struct cell){ series_of(sbmon_estimate(&sheet->counters[i], &value)),
				       values[i].enabled_ns, values[i].running_ns };
	}
	sheet->rows[sheet->nr_rows++] = copy;
	return 0;
}

static int compare_rows(const void *left, const void *right)
{
	const struct sbmon_row *a = &(*(struct sheet_row *const *)left)->row;
	const struct sbmon_row *b = &(*(struct sheet_row *const *)right)->row;

	if (a->kind != b->kind)
		return ORDER(a->kind, b->kind);
	if (is_task_kind(a->kind))
		return ORDER(a->serial, b->serial);
	return ORDER(a->pattern, b->pattern) ?: strcmp(a->name, b->name) ?: ORDER(a->cpu, b->cpu);
}

/* Joins each row to its like from the earlier runs. */
static void merge_rows(struct sheet *sheet)
{
	size_t kept = 0;

	qsort(sheet->rows, sheet->nr_rows, sizeof(void *), compare_rows);
	for (size_t i = 0; i < sheet->nr_rows; i++) {
		struct sheet_row *row = sheet->rows[i];

		if (!kept || compare_rows(&sheet->rows[kept - 1], &row)) {
			sheet->rows[kept++] = row;
			continue;
		}
		for (size_t column = 0; column < sheet->nr_counters; column++) {
			struct cell *sum = &sheet->rows[kept - 1]->cells[column];

			series_add(&sum->value, row->cells[column].value);
			sum->enabled_ns += row->cells[column].enabled_ns;
			sum->running_ns += row->cells[column].running_ns;
		}
		free(row);
	}
	sheet->nr_rows = kept;
}

int sheet_add(struct sheet *sheet, const struct sbmon_counts *counts, unsigned int flags)
{
	struct sheet_row **rows =
		reallocarray(sheet->rows, sheet->nr_rows + counts->nr_rows + 1, sizeof(void *));
	int error;

	if (!rows)
		return -ENOMEM;
	sheet->rows = rows;
	error = sheet->runs ? 0 : copy_heading(sheet, counts);
	for (size_t i = 0; !error && i < counts->nr_rows; i++)
		error = append_row(sheet, counts->rows[i], flags);
	if (error)
		return error;
	merge_rows(sheet);

	sheet->runs++;
	series_add(&sheet->elapsed_ns,
		   series_of((double)(flags & SHEET_DELTAS ? counts->interval_ns :
							     counts->elapsed_ns)));
	sheet->user_ns = counts->user_ns;
	sheet->system_ns = counts->system_ns;
	return 0;
}

void sheet_release(struct sheet *sheet)
{
	for (size_t i = 0; i < sheet->nr_rows; i++)
		free(sheet->rows[i]);
	for (size_t i = 0; i < sheet->nr_counters; i++) {
		free((char *)sheet->counters[i].name);
		free((char *)sheet->counters[i].unit);
	}
	free(sheet->rows);
	free(sheet->counters);
	free(sheet->title);
	*sheet = (struct sheet){};
}
