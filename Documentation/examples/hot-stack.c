// SPDX-License-Identifier: GPL-2.0-only
/* Prints the stack that has the largest sum of periods in a recording: hot-stack perf.data */
#include <errno.h>
#include <sbmon/symbols.h>
#include <stdio.h>
#include <stdlib.h>

struct totals {
	struct sbmon *mon;
	uint64_t *by_stack;
	uint32_t count;
	const struct sbmon_stack *heaviest;
};

static int add_sample(const struct sbmon_event *event, void *context)
{
	struct totals *totals = context;
	const struct sbmon_stack *stack;
	int error = sbmon_sample_stack(totals->mon, event, &stack);

	if (error)
		return error;
	/* A new stack has the next number. */
	if (stack->id == totals->count) {
		uint64_t *larger = realloc(totals->by_stack, (totals->count + 1) * sizeof(*larger));

		if (!larger)
			return -ENOMEM;
		larger[totals->count++] = 0;
		totals->by_stack = larger;
	}
	totals->by_stack[stack->id] += event->sample->period;
	if (!totals->heaviest ||
	    totals->by_stack[stack->id] > totals->by_stack[totals->heaviest->id])
		totals->heaviest = stack;
	return 0;
}

static int print_stack(struct sbmon *mon, const struct sbmon_stack *stack)
{
	for (uint32_t i = 0; stack && i < stack->depth; i++) {
		const struct sbmon_frame *frame;
		int error = sbmon_name_frame(mon, stack->frames[i], SBMON_NAME_LINES, &frame);

		if (error)
			return error;
		printf("%s", frame->function ? frame->function : "?");
		if (frame->file)
			printf(" at %s:%u", frame->file, frame->line);
		putchar('\n');
	}
	return 0;
}

int main(int argc, char **argv)
{
	struct sbmon_opts opts = { .size = sizeof(opts),
				   .input = argc > 1 ? argv[1] : "perf.data" };
	struct totals totals = { 0 };
	bool failed = sbmon_new(&totals.mon, &opts) || sbmon_track_symbols(totals.mon, NULL) ||
		      sbmon_subscribe(totals.mon, SBMON_SAMPLE, add_sample, &totals) < 0 ||
		      sbmon_start(totals.mon) || sbmon_wait(totals.mon) ||
		      print_stack(totals.mon, totals.heaviest);

	if (failed)
		fprintf(stderr, "%s\n", sbmon_error());
	sbmon_free(totals.mon);
	free(totals.by_stack);
	return failed;
}
