// SPDX-License-Identifier: GPL-2.0-only
/* Prometheus's text format, version 0.0.4. */
#include <event2/buffer.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "metrics.h"
#include "output/text.h"

#define BILLION 1000000000ULL

/* A name says the rest: counters end in "_total", and seconds are kept as nanoseconds. */
struct metric {
	const char *name, *help;
};

struct writer {
	struct evbuffer *body;
	bool failed;
	/* Of the metric in hand. */
	const char *name;
	bool in_seconds;
};

static const struct metric total_metrics[TOTALS] = {
	[TOTAL_LOADS] = { "sbmon_bpf_program_loads_total",
			  "BPF programs loaded, however briefly." },
	[TOTAL_UNLOADS] = { "sbmon_bpf_program_unloads_total", "BPF programs unloaded." },
	[TOTAL_FORKS] = { "sbmon_forks_total", "Processes created." },
	[TOTAL_EXECS] = { "sbmon_execs_total", "Programs executed." },
	[TOTAL_EXITS] = { "sbmon_exits_total", "Processes ended." },
	[TOTAL_THREAD_STARTS] = { "sbmon_thread_starts_total", "Threads added to a process." },
	[TOTAL_THREAD_EXITS] = { "sbmon_thread_exits_total",
				 "Threads ended before their process." },
	[TOTAL_CGROUP_CREATIONS] = { "sbmon_cgroup_creations_total", "Cgroups created." },
	[TOTAL_CGROUP_REMOVALS] = { "sbmon_cgroup_removals_total", "Cgroups removed." },
};

static const struct metric program_metrics[PROGRAM_VALUES] = {
	[PROGRAM_RUN_NS] = { "sbmon_bpf_program_run_seconds_total", "Time spent in the program." },
	[PROGRAM_RUNS] = { "sbmon_bpf_program_runs_total", "Runs of the program." },
	[PROGRAM_BYTES] = { "sbmon_bpf_program_memory_bytes", "Memory of the program itself." },
	[PROGRAM_MAP_BYTES] = { "sbmon_bpf_program_map_memory_bytes",
				"Memory of the program's maps, which others may share." },
};

static void put(struct writer *writer, const char *bytes, size_t size)
{
	writer->failed |= evbuffer_add(writer->body, bytes, size) != 0;
}

static void put_string(struct writer *writer, const char *string)
{
	put(writer, string, strlen(string));
}

static void begin(struct writer *writer, const char *name, const char *help)
{
	writer->name = name;
	writer->in_seconds = strstr(name, "_seconds");
	writer->failed |=
		evbuffer_add_printf(writer->body, "# HELP %s %s\n# TYPE %s %s\n", name, help, name,
				    strstr(name, "_total") ? "counter" : "gauge") < 0;
}

/* Printing a double is many times slower than printing its two halves. */
static void put_value(struct writer *writer, double value)
{
	char text[48];
	int size;

	if (value >= (double)UINT64_MAX)
		size = snprintf(text, sizeof(text), " %.17g\n",
				writer->in_seconds ? value / 1e9 : value);
	else if (writer->in_seconds && value > 0)
		size = snprintf(text, sizeof(text), " %llu.%09llu\n", (uint64_t)value / BILLION,
				(uint64_t)value % BILLION);
	else if (value == (double)(uint64_t)value)
		size = snprintf(text, sizeof(text), " %" PRIu64 "\n", (uint64_t)value);
	else
		size = snprintf(text, sizeof(text), " %.17g\n", value);
	put(writer, text, size);
}

static void put_labelled(struct writer *writer, const char *labels, const char *more, double value)
{
	put_string(writer, writer->name);
	put_string(writer, "{");
	put_string(writer, labels);
	if (more) {
		put_string(writer, ",");
		put_string(writer, more);
	}
	put_string(writer, "}");
	put_value(writer, value);
}

static void put_single(struct writer *writer, const char *name, const char *help, uint64_t value)
{
	begin(writer, name, help);
	put_string(writer, name);
	put_value(writer, (double)value);
}

static void put_set(struct writer *writer, const struct series_set *set, size_t index,
		    const char *more)
{
	for (const struct series *series = set->all; series; series = series->hh.next)
		put_labelled(writer, series->labels, more, series->values[index]);
}

static void put_cgroups(struct writer *writer, const struct metrics *metrics)
{
	const struct counted_event *events = metrics->events;

	begin(writer, "sbmon_cgroup_cpu_seconds_total",
	      "CPU time of the cgroup and its descendants.");
	put_set(writer, &metrics->cgroups, 0, NULL);
	begin(writer, "sbmon_cgroup_events_total", "Events in the cgroup and its descendants.");
	for (size_t i = 0; i < metrics->cgroups.nr_values; i++)
		if (events[i].supported)
			put_set(writer, &metrics->cgroups, i, events[i].label);
	begin(writer, "sbmon_event_supported", "Whether this machine can count the event.");
	for (size_t i = 0; i < metrics->cgroups.nr_values; i++)
		if (events[i].label)
			put_labelled(writer, events[i].label, NULL, events[i].supported);
}

static void put_programs(struct writer *writer, const struct metrics *metrics)
{
	for (size_t i = 0; i < PROGRAM_VALUES; i++) {
		begin(writer, program_metrics[i].name, program_metrics[i].help);
		put_set(writer, &metrics->programs, i, NULL);
	}
	put_single(writer, "sbmon_bpf_programs", "BPF programs that are loaded.",
		   metrics->nr_programs);
	put_single(writer, "sbmon_bpf_map_memory_bytes", "Memory of all programs' maps, each once.",
		   metrics->map_bytes);
	put_single(writer, "sbmon_self_bpf_seconds_total",
		   "Time spent in sbmon's own BPF programs.", metrics->own_run_ns);
}

static void put_losses(struct writer *writer, const struct metrics *metrics)
{
	put_single(writer, "sbmon_lost_records_total", "Records that sbmon missed.",
		   metrics->losses[SBMON_LOSS_RECORDS] + metrics->losses[SBMON_LOSS_MEMORY]);
	begin(writer, "sbmon_losses_total", "Records, tasks, cgroups or CPUs that sbmon missed.");
	for (size_t cause = 0; cause < LOSS_CAUSES; cause++) {
		char label[32];

		snprintf(label, sizeof(label), "cause=\"%s\"", loss_name(cause));
		if (cause != SBMON_LOSS_STACKS && (cause != LOSS_UNKNOWN || metrics->losses[cause]))
			put_labelled(writer, label, NULL, (double)metrics->losses[cause]);
	}
	begin(writer, "sbmon_overflowed",
	      "Cgroups or programs that now share the overflow series.");
	put_labelled(writer, "kind=\"cgroup\"", NULL, (double)metrics->cgroups.nr_overflowed);
	put_labelled(writer, "kind=\"program\"", NULL, (double)metrics->programs.nr_overflowed);
}

static void put_resident_size(struct writer *writer)
{
	FILE *file = fopen("/proc/self/statm", "re");
	char line[128],
		*second = file && fgets(line, sizeof(line), file) ? strchr(line, ' ') : NULL;

	if (second)
		put_single(writer, "sbmon_self_resident_memory_bytes", "Resident memory of sbmon.",
			   strtoull(second, NULL, 10) * getpagesize());
	if (file)
		fclose(file);
}

static void put_self(struct writer *writer, const struct metrics *metrics)
{
	struct timespec used;
	char version[64];

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
	put_single(writer, "sbmon_self_cpu_seconds_total", "CPU time of sbmon's process.",
		   used.tv_sec * BILLION + used.tv_nsec);
	put_resident_size(writer);
	put_single(writer, "sbmon_scrapes_total", "Scrapes answered.", metrics->scrapes);
	snprintf(version, sizeof(version), "version=\"%s\"", sbmon_version());
	begin(writer, "sbmon_build_info", "The version of sbmon.");
	put_labelled(writer, version, NULL, 1);
}

bool metrics_write(struct metrics *metrics, struct evbuffer *body)
{
	struct writer writer = { .body = body };

	pthread_mutex_lock(&metrics->lock);
	metrics->scrapes++;
	put_cgroups(&writer, metrics);
	if (metrics->has_usage)
		put_programs(&writer, metrics);
	put_losses(&writer, metrics);
	if (!writer.failed) {
		series_mark_scraped(&metrics->cgroups);
		series_mark_scraped(&metrics->programs);
	}
	pthread_mutex_unlock(&metrics->lock);

	for (size_t i = 0; i < TOTALS; i++)
		put_single(&writer, total_metrics[i].name, total_metrics[i].help,
			   metrics->totals[i]);
	put_self(&writer, metrics);
	return !writer.failed;
}
