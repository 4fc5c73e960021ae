// SPDX-License-Identifier: GPL-2.0-only
/* The tables of cgroups and of processes. */
#include <sbmon/count.h>
#include <string.h>

#include "model.h"

enum {
	EVENT_CPU,
	EVENT_SWITCHES,
	EVENT_FAULTS,
	EVENTS
};

/* Both tables end with these. */
enum {
	STATE,
	ENDED,
	CPU,
	TOTAL_CPU_NS,
	SWITCH_RATE,
	FAULT_RATE,
	CPU_NS,
	SWITCHES,
	FAULTS,
	TOTAL_SWITCHES,
	TOTAL_FAULTS,
	TREND,
	SHARED
};

enum {
	CGROUP_PATH,
	CGROUP_OWN
};
enum {
	PROCESS_PID,
	PROCESS_COMM,
	PROCESS_CGROUP,
	PROCESS_OWN
};

/* clang-format off */
#define SHARED_COLUMNS								\
	{ "STATE", "State", NULL, COLUMN_TEXT, 9 },				\
	{ NULL, NULL, "ended", COLUMN_FLAG, 0 },				\
	{ "CPU%", "Percent of a CPU", "cpu_percent", COLUMN_PERCENT, 5 },	\
	{ "TIME", "CPU time in all", "total_cpu_ns", COLUMN_NS, 5 },		\
	{ "SWITCH/S", "Switches a second", "switches_per_second", COLUMN_RATE, 8 }, \
	{ "FAULT/S", "Faults a second", "faults_per_second", COLUMN_RATE, 7 },	\
	{ NULL, NULL, "cpu_ns", COLUMN_NS, 0 },					\
	{ NULL, NULL, "switches", COLUMN_COUNT, 0 },				\
	{ NULL, NULL, "faults", COLUMN_COUNT, 0 },				\
	{ NULL, "Switches in all", "total_switches", COLUMN_COUNT, 0 },		\
	{ NULL, "Faults in all", "total_faults", COLUMN_COUNT, 0 },		\
	{ "TREND", "Trend", NULL, COLUMN_TREND, 5 }
/* clang-format on */

static const struct column cgroup_columns[CGROUP_OWN + SHARED] = {
	{ "CGROUP", "Path", "path", COLUMN_TEXT, 9 },
	SHARED_COLUMNS,
};

static const struct column process_columns[PROCESS_OWN + SHARED] = {
	{ "PID", "Pid", "pid", COLUMN_ID, 3 },
	{ "COMMAND", "Command", "comm", COLUMN_TEXT, 9 },
	{ "CGROUP", "Cgroup", "cgroup", COLUMN_TEXT, 5 },
	SHARED_COLUMNS,
};

const struct layout cgroups_layout = { "cgroups",	 "No cgroup has been counted yet.",
				       cgroup_columns,	 CGROUP_OWN + SHARED,
				       CGROUP_OWN + CPU, true };

const struct layout processes_layout = { "processes",	    "No process has run yet.",
					 process_columns,   PROCESS_OWN + SHARED,
					 PROCESS_OWN + CPU, false };

static void measure(struct model *model, enum tab tab, union cell *cells,
		    const struct sbmon_row *row, uint64_t interval_ns)
{
	const char *end = tab == TAB_CGROUPS ? "removed" : "exited";

	cells[STATE].text = row->ended ? end : "";
	cells[ENDED].number = row->ended;
	cells[CPU_NS].number = row->delta[EVENT_CPU].count;
	cells[SWITCHES].number = row->delta[EVENT_SWITCHES].count;
	cells[FAULTS].number = row->delta[EVENT_FAULTS].count;
	cells[TOTAL_CPU_NS].number = row->total[EVENT_CPU].count;
	cells[TOTAL_SWITCHES].number = row->total[EVENT_SWITCHES].count;
	cells[TOTAL_FAULTS].number = row->total[EVENT_FAULTS].count;
	cells[CPU].real = percent_of(cells[CPU_NS].number, interval_ns);
	cells[SWITCH_RATE].real = per_second(cells[SWITCHES].number, interval_ns);
	cells[FAULT_RATE].real = per_second(cells[FAULTS].number, interval_ns);
	cells[TREND].trend =
		trends_add(&model->trends[tab], model->frame, row->serial, cells[CPU].real);
}

static void add_cgroup(struct model *model, const struct sbmon_row *row, uint64_t interval_ns)
{
	union cell *cells = frame_add(model->frame, TAB_CGROUPS, row->serial);

	cells[CGROUP_PATH].text = frame_keep(model->frame, row->name);
	measure(model, TAB_CGROUPS, cells + CGROUP_OWN, row, interval_ns);
}

static void add_process(struct model *model, const struct sbmon_row *row, uint64_t interval_ns)
{
	/* The number of one that has ended may be another's by now. */
	const struct sbmon_task *task = row->ended ? NULL : sbmon_find_task(model->mon, row->pid);
	union cell *cells = frame_add(model->frame, TAB_PROCESSES, row->serial);

	cells[PROCESS_PID].number = row->pid > 0 ? (uint64_t)row->pid : UNKNOWN;
	cells[PROCESS_COMM].text = frame_keep(model->frame, row->name);
	cells[PROCESS_CGROUP].text =
		task && task->cgroup ? frame_keep(model->frame, task->cgroup->path) : NULL;
	measure(model, TAB_PROCESSES, cells + PROCESS_OWN, row, interval_ns);
}

static bool counts_our_events(const struct sbmon_counts *counts)
{
	return counts->nr_counters == EVENTS && !strcmp(counts->title, COUNTS_TITLE);
}

void counts_fill(struct model *model, const struct sbmon_counts *counts)
{
	/* A replayed file may be another command's. */
	if (!counts_our_events(counts))
		return;
	model->frame->summary.interval_ns = counts->interval_ns;
	frame_reserve(model->frame, TAB_CGROUPS, counts->nr_rows);
	frame_reserve(model->frame, TAB_PROCESSES, counts->nr_rows);
	for (size_t i = 0; i < counts->nr_rows; i++) {
		const struct sbmon_row *row = counts->rows[i];

		if (row->kind == SBMON_ROW_CGROUP)
			add_cgroup(model, row, counts->interval_ns);
		else if (row->kind == SBMON_ROW_PROCESS)
			add_process(model, row, counts->interval_ns);
	}
	trends_sweep(&model->trends[TAB_CGROUPS]);
	trends_sweep(&model->trends[TAB_PROCESSES]);
}
