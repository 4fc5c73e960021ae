// SPDX-License-Identifier: GPL-2.0-only
/* Only growth is ever added to a counter, so none goes back. */
#include <errno.h>
#include <sbmon/count.h>
#include <sbmon/usage.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "metrics.h"
#include "output/text.h"

#define HAPPENINGS                                                                       \
	(SBMON_BPF_EVENTS | SBMON_FORK | SBMON_EXEC | SBMON_EXIT | SBMON_CGROUP_CREATE | \
	 SBMON_CGROUP_REMOVE | SBMON_LOST)

/* Takes a NULL-ended list of names and values. A NULL result means no memory. */
static char *labels_of(const char *const *pairs)
{
	char *labels = NULL;
	size_t size;
	FILE *stream = open_memstream(&labels, &size);

	if (!stream)
		return NULL;
	for (const char *const *pair = pairs; *pair; pair += 2) {
		fprintf(stream, "%s%s=\"", pair == pairs ? "" : ",", pair[0]);
		for (const char *at = text_of(pair[1], NULL, 0); *at; at++) {
			if (*at == '"' || *at == '\\')
				putc('\\', stream);
			putc(*at, stream);
		}
		putc('"', stream);
	}
	if (!fclose(stream))
		return labels;
	free(labels);
	return NULL;
}

#define LABELS(...) labels_of((const char *const[]){ __VA_ARGS__, NULL })

static char *describe_cgroup(const void *path)
{
	return LABELS("cgroup", path);
}

static char *describe_program(const void *subject)
{
	const struct sbmon_prog *prog = subject;
	char id[16];

	snprintf(id, sizeof(id), "%u", prog->id);
	return LABELS("id", id, "name", prog->name, "type", prog->type ?: "", "loader", prog->comm);
}

static bool repeats_another(const struct sbmon_counts *counts, uint32_t index)
{
	const struct sbmon_counter *counter = counts->counters[index];

	for (uint32_t i = 0; i < index; i++)
		if (!strcmp(counter->name, counts->counters[i]->name))
			return true;
	return counter->meaning == SBMON_MEANS_CPU_TIME && !strchr(counter->name, ':');
}

static int learn_events(struct metrics *metrics, const struct sbmon_counts *counts)
{
	metrics->events = calloc(counts->nr_counters, sizeof(*metrics->events));
	if (!metrics->events)
		return -ENOMEM;
	metrics->cgroups.nr_values = counts->nr_counters;
	for (uint32_t i = 1; i < counts->nr_counters; i++) {
		const struct sbmon_counter *counter = counts->counters[i];

		if (repeats_another(counts, i))
			continue;
		metrics->events[i] = (struct counted_event){ LABELS("event", counter->name),
							     counter->supported };
		if (!metrics->events[i].label)
			return -ENOMEM;
		if (!counter->supported)
			complain("this machine cannot count '%s', so it has no series",
				 counter->name);
	}
	return 0;
}

static int take_counts(struct metrics *metrics, const struct sbmon_counts *counts, uint64_t now)
{
	int error = metrics->events ? 0 : learn_events(metrics, counts);

	series_begin(&metrics->cgroups, now);
	for (size_t i = 0; !error && i < counts->nr_rows; i++) {
		const struct sbmon_row *row = counts->rows[i];
		struct series *series =
			series_visit(&metrics->cgroups, row->name, strlen(row->name) + 1,
				     describe_cgroup, row->name);

		if (!series)
			return -ENOMEM;
		series->values[0] += (double)row->delta[0].count;
		for (uint32_t event = 1; event < counts->nr_counters; event++)
			series->values[event] +=
				sbmon_estimate(counts->counters[event], &row->delta[event]);
	}
	series_end(&metrics->cgroups);
	return error;
}

static int take_usage(struct metrics *metrics, const struct sbmon_bpf_usage *all, uint64_t now)
{
	metrics->has_usage = true;
	metrics->nr_programs = all->nr_progs;
	metrics->map_bytes = all->map_bytes;
	metrics->own_run_ns += all->own_run_ns;

	/* A program that has gone takes no memory. */
	for (struct series *series = metrics->programs.all; series; series = series->hh.next)
		series->values[PROGRAM_BYTES] = series->values[PROGRAM_MAP_BYTES] = 0;
	series_begin(&metrics->programs, now);
	for (uint32_t i = 0; i < all->nr_progs; i++) {
		const struct sbmon_prog_usage *usage = all->progs[i];
		struct series *series =
			series_visit(&metrics->programs, &usage->prog->id, sizeof(uint32_t),
				     describe_program, usage->prog);

		if (!series)
			return -ENOMEM;
		series->values[PROGRAM_RUN_NS] += (double)usage->run_ns;
		series->values[PROGRAM_RUNS] += (double)usage->runs;
		series->values[PROGRAM_BYTES] += (double)usage->bytes;
		series->values[PROGRAM_MAP_BYTES] += (double)usage->map_bytes;
	}
	series_end(&metrics->programs);
	return 0;
}

static int on_reading(const struct sbmon_event *event, void *context)
{
	struct metrics *metrics = context;
	int error;

	pthread_mutex_lock(&metrics->lock);
	if (event->kind == SBMON_COUNTS)
		error = take_counts(metrics, event->counts, event->time_ns);
	else
		error = take_usage(metrics, event->bpf_usage, event->time_ns);
	pthread_mutex_unlock(&metrics->lock);
	return error;
}

static int on_happening(const struct sbmon_event *event, void *context)
{
	struct metrics *metrics = context;
	_Atomic uint64_t *totals = metrics->totals;

	switch (event->kind) {
	case SBMON_BPF_LOAD:
		totals[TOTAL_LOADS]++;
		break;
	case SBMON_BPF_UNLOAD:
		totals[TOTAL_UNLOADS]++;
		break;
	case SBMON_FORK:
		totals[event->task->pid == event->task->tid ? TOTAL_FORKS : TOTAL_THREAD_STARTS]++;
		break;
	case SBMON_EXEC:
		totals[TOTAL_EXECS]++;
		break;
	case SBMON_EXIT:
		totals[event->exit->last ? TOTAL_EXITS : TOTAL_THREAD_EXITS]++;
		break;
	case SBMON_CGROUP_CREATE:
		totals[TOTAL_CGROUP_CREATIONS]++;
		break;
	case SBMON_CGROUP_REMOVE:
		totals[TOTAL_CGROUP_REMOVALS]++;
		break;
	default:
		metrics->losses[loss_index(event->lost->cause)] += event->lost->count;
	}
	return 0;
}

void metrics_init(struct metrics *metrics, struct series_limits limits)
{
	*metrics = (struct metrics){
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.cgroups = { .limits = limits, .overflow_labels = "cgroup=\"overflow\"" },
		.programs = { .limits = limits,
			      .nr_values = PROGRAM_VALUES,
			      .overflow_labels =
				      "id=\"overflow\",name=\"\",type=\"\",loader=\"\"" },
	};
}

int metrics_subscribe(struct metrics *metrics, struct sbmon *mon)
{
	int id = sbmon_subscribe(mon, HAPPENINGS, on_happening, metrics);

	if (id > 0)
		id = sbmon_subscribe(mon, SBMON_COUNTS | SBMON_BPF_USAGE, on_reading, metrics);
	return id < 0 ? id : 0;
}

void metrics_release(struct metrics *metrics)
{
	for (size_t i = 0; i < metrics->cgroups.nr_values; i++)
		free(metrics->events[i].label);
	free(metrics->events);
	series_release(&metrics->cgroups);
	series_release(&metrics->programs);
}
