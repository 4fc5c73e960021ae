// SPDX-License-Identifier: GPL-2.0-only
/* A host program with a libperf and a libbpf logger of its own, which sbmon must leave alone. */
#include <bpf/libbpf.h>
#include <linux/perf_event.h>
#include <perf/core.h>
#include <perf/evsel.h>
#include <perf/threadmap.h>
#include <sbmon/sbmon.h>
#include <stdio.h>

/* A name that libperf and sbmon's own code use inside. */
int read_text_at;

static int bpf_lines;

static int on_libperf(enum libperf_print_level level, const char *format, va_list arguments)
{
	return 0;
}

static int on_libbpf(enum libbpf_print_level level, const char *format, va_list arguments)
{
	return bpf_lines++;
}

static int print_status(const struct sbmon_event *event, void *context)
{
	return printf("status %d\n", event->exit->status >> 8) < 0 ? -1 : 0;
}

static int watch(void)
{
	char *command[] = { (char[]){ "false" }, NULL };
	struct sbmon_target target = { .size = sizeof(target), .command = command };
	struct sbmon *mon;
	int failed = sbmon_new(&mon, NULL) || sbmon_watch(mon, &target) ||
		     sbmon_subscribe(mon, SBMON_EXIT, print_status, NULL) < 0 || sbmon_start(mon) ||
		     sbmon_wait(mon);

	if (failed)
		puts(sbmon_error());
	sbmon_free(mon);
	return failed;
}

int main(void)
{
	struct perf_event_attr attr = { .size = sizeof(attr),
					.type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_TASK_CLOCK };
	struct perf_thread_map *self = perf_thread_map__new_dummy();
	struct perf_counts_values counts = {};
	struct perf_evsel *evsel;

	libperf_init(on_libperf);
	libbpf_set_print(on_libbpf);
	perf_thread_map__set_pid(self, 0, 0);
	evsel = perf_evsel__new(&attr);
	if (perf_evsel__open(evsel, NULL, self) || watch() ||
	    perf_evsel__read(evsel, 0, 0, &counts))
		return 1;

	printf("own counter %s\n", counts.val ? "counts" : "is dead");
	printf("own logger %s, with %d lines\n",
	       libbpf_set_print(NULL) == on_libbpf ? "kept" : "lost", bpf_lines);
	return 0;
}
