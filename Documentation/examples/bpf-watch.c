// SPDX-License-Identifier: GPL-2.0-only
/* Prints the BPF programs that are loaded and unloaded, until a line or the end of input. */
#include <sbmon/sbmon.h>
#include <stdio.h>

static int print(const struct sbmon_event *event, void *context)
{
	const struct sbmon_prog *prog = event->prog;

	printf("%s %u %s, by process %d\n", event->kind == SBMON_BPF_LOAD ? "load" : "unload",
	       prog->id, prog->name, prog->pid);
	return fflush(stdout);
}

int main(void)
{
	struct sbmon *mon;
	int failed = sbmon_new(&mon, NULL) ||
		     sbmon_subscribe(mon, SBMON_BPF_EVENTS, print, NULL) < 0 || sbmon_start(mon);

	if (!failed) {
		fputs("watching\n", stderr);
		getchar();
	}
	failed = failed || sbmon_stop(mon);
	if (failed)
		fprintf(stderr, "%s\n", sbmon_error());
	sbmon_free(mon);
	return failed;
}
