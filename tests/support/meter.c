// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "meter.h"
#include "test.h"

#define STEAL_COLUMN 8

void meter_clear(void *context)
{
	struct meter *meter = context;

	while (meter->nr_rows)
		free(meter->rows[--meter->nr_rows].name);
	free(meter->rows);
	meter->rows = NULL;
}

int meter_copy(const struct sbmon_event *event, void *context)
{
	const struct sbmon_counts *counts = event->counts;
	struct meter *meter = context;

	meter_clear(meter);
	meter->readings++;
	meter->elapsed_ns = counts->elapsed_ns;
	meter->rows = calloc(counts->nr_rows + 1, sizeof(*meter->rows));
	if (!meter->rows || counts->nr_counters > METER_MAX_EVENTS)
		return -ENOMEM;
	for (size_t i = 0; i < counts->nr_counters; i++)
		meter->supported[i] = counts->counters[i]->supported;
	while (meter->nr_rows < counts->nr_rows) {
		struct metered *copy = &meter->rows[meter->nr_rows];
		size_t size = counts->nr_counters * sizeof(struct sbmon_value);

		copy->row = *counts->rows[meter->nr_rows++];
		copy->row.total = memcpy(copy->total, copy->row.total, size);
		copy->row.delta = memcpy(copy->delta, copy->row.delta, size);
		copy->row.name = copy->name = strdup(copy->row.name);
		if (!copy->name)
			return -ENOMEM;
	}
	return 0;
}

struct meter *meter_start(const struct sbmon_target *target, struct sbmon_count_opts *count)
{
	struct meter *meter = allocate(sizeof(*meter));

	defer(meter_clear, meter);
	meter->monitor = monitor_new(SBMON_READY, NULL, target);
	meter->mon = meter->monitor->mon;
	count->events = count->events ?: "task-clock,cs,faults";
	assert_ok(sbmon_count(meter->mon, count));
	assert_ok(sbmon_subscribe(meter->mon, SBMON_COUNTS, meter_copy, meter));
	assert_ok(sbmon_start(meter->mon));
	return meter;
}

void meter_stop(struct meter *meter)
{
	monitor_stop(meter->monitor);
	assert_int_equal(meter->monitor->lost, 0);
}

struct meter *meter_run(const struct sbmon_target *target, struct sbmon_count_opts *count)
{
	struct meter *meter = meter_start(target, count);

	assert_ok(sbmon_wait(meter->mon));
	assert_int_equal(sbmon_wait_command(meter->mon, 0), 0);
	meter_stop(meter);
	return meter;
}

const struct metered *meter_find(const struct meter *meter, enum sbmon_row_kind kind,
				 const char *name)
{
	for (size_t i = 0; i < meter->nr_rows; i++)
		if (meter->rows[i].row.kind == kind &&
		    (!name || !strcmp(meter->rows[i].name, name)))
			return &meter->rows[i];
	return NULL;
}

const struct metered *meter_row(const struct meter *meter, enum sbmon_row_kind kind,
				const char *name)
{
	const struct metered *row = meter_find(meter, kind, name);

	if (!row)
		fail_msg("none of the %zu rows is '%s'", meter->nr_rows, name ?: "of that kind");
	return row;
}

uint64_t meter_total(const struct meter *meter, int event)
{
	return meter_row(meter, SBMON_ROW_TOTAL, NULL)->total[event].count;
}

uint64_t cpu_clock_of(pid_t pid)
{
	struct timespec time;
	clockid_t clock;

	assert_int_equal(clock_getcpuclockid(pid, &clock), 0);
	assert_sys(clock_gettime(clock, &time));
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

uint64_t stolen_ns(void)
{
	char *rest = read_file("/proc/stat") + strlen("cpu");
	uint64_t ticks = 0;

	for (int column = 0; column < STEAL_COLUMN; column++)
		ticks = strtoull(rest, &rest, 10);
	return ticks * 1000000000 / sysconf(_SC_CLK_TCK);
}
