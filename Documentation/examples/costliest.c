// SPDX-License-Identifier: GPL-2.0-only
/* Runs a command, and names the process in its tree that took the most CPU time. */
#include <sbmon/count.h>
#include <stdio.h>

static int print(const struct sbmon_event *event, void *context)
{
	const struct sbmon_counts *counts = event->counts;
	const struct sbmon_counter *clock = counts->counters[0];
	const struct sbmon_row *costliest = NULL;

	for (size_t i = 0; i < counts->nr_rows; i++)
		if (!costliest || counts->rows[i]->total[0].count > costliest->total[0].count)
			costliest = counts->rows[i];
	if (costliest)
		printf("of %zu processes, %s took the most: %.2f %s\n", counts->nr_rows,
		       costliest->name, sbmon_estimate(clock, &costliest->total[0]), clock->unit);
	return 0;
}

int main(int argc, char **argv)
{
	struct sbmon_target target = { .size = sizeof(target), .command = argv + 1 };
	struct sbmon_count_opts count = { .size = sizeof(count),
					  .events = "task-clock",
					  .rows = SBMON_ROW_PROCESS };
	struct sbmon *mon;
	int failed = sbmon_new(&mon, NULL) || sbmon_watch(mon, &target) ||
		     sbmon_count(mon, &count) ||
		     sbmon_subscribe(mon, SBMON_COUNTS, print, NULL) < 0 || sbmon_start(mon) ||
		     sbmon_wait(mon);

	if (failed)
		fprintf(stderr, "%s\n", sbmon_error());
	sbmon_free(mon);
	return failed;
}
