// SPDX-License-Identifier: GPL-2.0-only
/* The table for people, in perf's columns. */
#include <inttypes.h>

#include "format.h"
#include "output/text.h"

#define TASK_WIDTH 23
#define UNIT_WIDTH 4
#define EVENT_WIDTH 32
#define CGROUP_MIN_WIDTH 16
#define CGROUP_MAX_WIDTH 64
#define METRIC_WIDTH 38
#define INTERVALS_PER_HEADING 25

static int cgroup_width(const struct aggregate *aggregate)
{
	int widest = CGROUP_MIN_WIDTH;

	for (size_t i = 0; i < aggregate->nr_rows; i++) {
		int width = text_width(text_of(cgroup_label(&aggregate->rows[i]->row), NULL, 0));

		if (width > widest && width <= CGROUP_MAX_WIDTH)
			widest = width;
	}
	return widest;
}

static void table_head(struct printer *printer, const struct aggregate *aggregate, bool interval)
{
	struct out *out = printer->out;

	printer->cgroup_width = cgroup_width(aggregate);
	if (!interval) {
		out_string(out, "\n Performance counter stats for ");
		out_name(out, aggregate->title, 0);
		if (aggregate->runs > 1)
			out_printf(out, " (%" PRIu64 " runs)", aggregate->runs);
		out_string(out, ":\n\n");
	} else if (printer->intervals % INTERVALS_PER_HEADING == 0) {
		out_printf(out, "#%15s %s%18s unit events\n", "time",
			   is_task_kind(aggregate->kinds)	  ? "               comm-pid " :
			   aggregate->flags & SBMON_COUNT_PER_CPU ? "cpu     " :
								    "",
			   "counts");
	}
}

/* Writes @name after the blanks that are due. Returns how many are due after it. */
static int column(struct out *out, int due, const char *name, int width)
{
	const char *text = text_of(name, NULL, 0);
	int used = text_width(text);

	out_spaces(out, due);
	out_string(out, text);
	return 1 + (used < width ? width - used : 0);
}

static int print_metric(struct out *out, int due, const struct metric *metric)
{
	if (!metric->unit)
		return due + METRIC_WIDTH;
	out_spaces(out, due);
	out_printf(out, metric->percent ? "# %7.*f%% " : "# %8.*f ", metric->decimals,
		   metric->value);
	return column(out, 0, metric->unit, METRIC_WIDTH - (int)strlen("# 12345678 "));
}

static void table_line(struct printer *printer, const struct line *line)
{
	struct out *out = printer->out;
	int due;

	if (line->time)
		out_printf(out, "%16s ", line->time);
	if (line->cpu >= 0)
		out_printf(out, "CPU%-4d ", line->cpu);
	if (line->task) {
		due = TASK_WIDTH - text_width(text_of(line->task, NULL, 0));
		out_spaces(out, column(out, due > 0 ? due : 0, line->task, 0));
	}
	if (line->absence)
		out_printf(out, "%18s", line->absence);
	else
		out_printf(out, "%18.*f", line->decimals, line->value);
	due = column(out, 1, line->counter->unit, UNIT_WIDTH);
	due = column(out, due, line->counter->name, EVENT_WIDTH);
	if (line->cgroup)
		due = column(out, due, line->cgroup, printer->cgroup_width);

	due = print_metric(out, due, &line->metric);
	if (line->noise) {
		out_printf(out, "%*s( +-%6.2f%% )", due, "", line->noise);
		due = 2;
	}
	if (line->running < 100)
		out_printf(out, "%*s(%.2f%%)", due, "", line->running);
	out_char(out, '\n');
}

static void table_foot(struct printer *printer, const struct aggregate *aggregate, bool interval)
{
	double elapsed = aggregate_mean(aggregate, &aggregate->elapsed_ns) / NSEC_PER_SEC;
	double error = aggregate_error(aggregate, &aggregate->elapsed_ns) / NSEC_PER_SEC;
	struct out *out = printer->out;

	if (interval)
		return;
	if (aggregate->runs > 1) {
		out_printf(out, "\n%18.6f +- %.6f seconds time elapsed  ( +-%6.2f%% )\n\n", elapsed,
			   error, elapsed ? 100 * error / elapsed : 0);
		return;
	}
	out_printf(out, "\n%18.9f seconds time elapsed\n\n", elapsed);
	if (aggregate->user_ns >= 0)
		out_printf(out, "%18.9f seconds user\n%18.9f seconds sys\n\n",
			   (double)aggregate->user_ns / NSEC_PER_SEC,
			   (double)aggregate->system_ns / NSEC_PER_SEC);
}

const struct stat_format stat_table = {
	.dated = true,
	.head = table_head,
	.line = table_line,
	.foot = table_foot,
};
