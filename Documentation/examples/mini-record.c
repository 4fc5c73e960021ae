// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: mini-record FILE COMMAND...
 * Runs a command, samples its page faults with a perf event of our own, and
 * saves it all as a perf.data file. Two callbacks tell what happened.
 */
#include <linux/perf_event.h>
#include <sbmon/sbmon.h>
#include <stdio.h>
#include <sys/wait.h>

static int count_fault(const struct sbmon_event *event, void *faults)
{
	*(unsigned long *)faults += event->sample->period;
	return 0;
}

static int print_end(const struct sbmon_event *event, void *context)
{
	if (event->exit->last)
		printf("process %d ended with status %d\n", event->task->pid,
		       WEXITSTATUS(event->exit->status));
	return 0;
}

int main(int argc, char **argv)
{
	struct sbmon_target target = { .size = sizeof(target), .command = argv + 2 };
	struct sbmon_save_opts dump = { .size = sizeof(dump), .path = argv[1] };
	struct perf_event_attr attr = { .size = sizeof(attr),
					.type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_PAGE_FAULTS,
					.sample_period = 1,
					.sample_type = PERF_SAMPLE_IP };
	unsigned long faults = 0;
	struct sbmon *mon;
	int failed;

	if (argc < 3) {
		fputs("usage: mini-record FILE COMMAND...\n", stderr);
		return 2;
	}
	failed = sbmon_new(&mon, NULL) || sbmon_watch(mon, &target) || sbmon_save(mon, &dump) < 0 ||
		 sbmon_add_event(mon, "page-faults", &attr, count_fault, &faults) < 0 ||
		 sbmon_subscribe(mon, SBMON_EXIT, print_end, NULL) < 0 || sbmon_start(mon) ||
		 sbmon_wait(mon);
	if (failed)
		fprintf(stderr, "%s\n", sbmon_error());
	else
		printf("%lu page faults\n", faults);
	sbmon_free(mon);
	return failed;
}
