// SPDX-License-Identifier: GPL-2.0-only
/* Prints the BPF programs that run during one second, with what they cost and who holds them. */
#include <inttypes.h>
#include <sbmon/usage.h>
#include <stdio.h>

static int print(const struct sbmon_event *event, void *context)
{
	const struct sbmon_bpf_usage *all = event->bpf_usage;

	for (uint32_t i = 0; i < all->nr_progs; i++) {
		const struct sbmon_prog_usage *usage = all->progs[i];

		if (usage->runs)
			printf("%s: %" PRIu64 " runs, %" PRIu64 " ns, held by %s\n",
			       usage->prog->name, usage->runs, usage->run_ns,
			       usage->nr_holders ? usage->holders[0]->comm : "no process");
	}
	return 0;
}

int main(void)
{
	struct sbmon_opts opts = { .size = sizeof(opts), .duration_ms = 1000 };
	struct sbmon_usage_opts usage = { .size = sizeof(usage), .flags = SBMON_USAGE_TIES };
	struct sbmon *mon;
	int failed = sbmon_new(&mon, &opts) || sbmon_measure_bpf(mon, &usage) ||
		     sbmon_subscribe(mon, SBMON_BPF_USAGE, print, NULL) < 0 || sbmon_start(mon) ||
		     sbmon_wait(mon);

	if (failed)
		fprintf(stderr, "%s\n", sbmon_error());
	sbmon_free(mon);
	return failed;
}
