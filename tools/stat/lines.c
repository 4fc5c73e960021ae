// SPDX-License-Identifier: GPL-2.0-only
/* Puts a sheet's cells in perf's order, and works out what each line shows. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "format.h"

/* The mean count of the row's first event that means @meaning and has been counted; else 0. */
static double count_of(const struct sheet *sheet, const struct sheet_row *row,
		       enum sbmon_meaning meaning)
{
	for (size_t i = 0; i < sheet->nr_counters; i++)
		if (sheet->counters[i].meaning == meaning && row->cells[i].running_ns &&
		    sheet->counters[i].scale)
			return sheet_mean(sheet, &row->cells[i].value) / sheet->counters[i].scale;
	return 0;
}

static struct metric ratio(double value, double base, const char *unit, int decimals)
{
	return (struct metric){ base ? unit : NULL, base ? value / base : 0, decimals, false };
}

static struct metric share(double value, double base, const char *unit)
{
	struct metric metric = ratio(100 * value, base, unit, 2);

	metric.percent = true;
	return metric;
}

static struct metric rate(double value, double cpu_ns)
{
	static const char *const units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	struct metric metric = ratio(value * NSEC_PER_SEC, cpu_ns, units[0], 3);

	for (size_t i = 1; i < sizeof(units) / sizeof(*units) && metric.value > 1000; i++) {
		metric.value /= 1000;
		metric.unit = units[i];
	}
	return metric;
}

static struct metric metric_of(const struct sheet *sheet, const struct sheet_row *row,
			       const struct line *line)
{
	double cpu_ns = count_of(sheet, row, SBMON_MEANS_CPU_TIME), value = line->value;

	switch (line->counter->meaning) {
	case SBMON_MEANS_CPU_TIME:
		return ratio(cpu_ns, sheet_mean(sheet, &sheet->elapsed_ns), "CPUs utilized", 3);
	case SBMON_MEANS_WALL_TIME:
		return (struct metric){};
	case SBMON_MEANS_CYCLES:
		return ratio(value, cpu_ns, "GHz", 3);
	case SBMON_MEANS_INSTRUCTIONS:
		return ratio(value, count_of(sheet, row, SBMON_MEANS_CYCLES), "insn per cycle", 2);
	case SBMON_MEANS_BRANCH_MISSES:
		return share(value, count_of(sheet, row, SBMON_MEANS_BRANCHES), "of all branches");
	case SBMON_MEANS_CACHE_MISSES:
		return share(value, count_of(sheet, row, SBMON_MEANS_CACHE_REFERENCES),
			     "of all cache refs");
	default:
		return rate(value, cpu_ns);
	}
}

static void print_cell(struct printer *printer, const struct sheet *sheet,
		       const struct sheet_row *row, size_t column, const char *time)
{
	const struct cell *cell = &row->cells[column];
	char task[SBMON_COMM_SIZE + 16];
	struct line line = {
		.counter = &sheet->counters[column],
		.time = time,
		.cpu = row->row.cpu,
		.cgroup = row->row.kind == SBMON_ROW_CGROUP ? cgroup_label(&row->row) : NULL,
		.value = sheet_mean(sheet, &cell->value),
		.repeated = sheet->runs > 1,
		.running_ns = cell->running_ns / sheet->runs,
		.running = cell->running_ns < cell->enabled_ns ?
				   100.0 * (double)cell->running_ns / (double)cell->enabled_ns :
				   100,
	};

	if (is_task_kind(row->row.kind)) {
		snprintf(task, sizeof(task), "%s-%d", row->row.name, row->row.tid ?: row->row.pid);
		line.task = task;
	}
	line.decimals = line.counter->scale == floor(line.counter->scale) ? 0 : 2;
	line.noise = line.value ? 100 * sheet_error(sheet, &cell->value) / line.value : 0;
	if (!line.counter->supported)
		line.absence = "<not supported>";
	else if (!cell->running_ns)
		line.absence = "<not counted>";
	else
		line.metric = metric_of(sheet, row, &line);
	printer->format->line(printer, &line);
}

static int by_cost(const void *left, const void *right, void *column)
{
	const struct sheet_row *a = *(struct sheet_row *const *)left,
			       *b = *(struct sheet_row *const *)right;
	long double first = a->cells[*(size_t *)column].value.sum,
		    second = b->cells[*(size_t *)column].value.sum;

	if (first != second)
		return first < second ? 1 : -1;
	return a->row.serial < b->row.serial ? -1 : 1;
}

/* The CPUs of one cgroup form a block, and so do all tasks. Each event has its turn in it. */
static size_t block_size(const struct sheet *sheet, size_t first)
{
	const struct sbmon_row *head = &sheet->rows[first]->row;
	size_t end = first + 1;

	while (end < sheet->nr_rows && sheet->rows[end]->row.kind == head->kind &&
	       (is_task_kind(head->kind) || !strcmp(sheet->rows[end]->row.name, head->name)))
		end++;
	return end - first;
}

void print_sheet(struct printer *printer, struct sheet *sheet, const uint64_t *time_ns)
{
	char time[32];

	if (time_ns)
		snprintf(time, sizeof(time), "%llu.%09llu", *time_ns / NSEC_PER_SEC,
			 *time_ns % NSEC_PER_SEC);
	if (printer->format->head)
		printer->format->head(printer, sheet, time_ns);
	for (size_t first = 0, size; first < sheet->nr_rows; first += size) {
		struct sheet_row **block = sheet->rows + first;

		size = block_size(sheet, first);
		for (size_t column = 0; column < sheet->nr_counters; column++) {
			if (is_task_kind(block[0]->row.kind))
				qsort_r(block, size, sizeof(void *), by_cost, &column);
			for (size_t i = 0; i < size; i++)
				print_cell(printer, sheet, block[i], column, time_ns ? time : NULL);
		}
	}
	if (printer->format->foot)
		printer->format->foot(printer, sheet, time_ns);
	printer->intervals += !!time_ns;
}
