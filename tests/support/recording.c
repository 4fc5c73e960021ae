// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "process.h"
#include "recording.h"
#include "test.h"
#include "util.h"

#define MAX_NUMBERS 16

static int keep_sample(struct recording *recording, const struct sbmon_event *event)
{
	struct sbmon *mon = recording->monitor->mon;
	const struct sbmon_waker *waker = sbmon_sample_waker(mon);
	struct taken *taken;

	if (array_reserve(&recording->samples, &recording->samples_capacity,
			  recording->nr_samples + 1, sizeof(*taken)))
		return -ENOMEM;
	taken = &recording->samples[recording->nr_samples++];
	*taken = (struct taken){ .pid = event->task->pid,
				 .tid = event->task->tid,
				 .state = sbmon_sample_state(event->sample),
				 .time_ns = event->time_ns,
				 .period = event->sample->period,
				 .has_waker = waker };
	if (waker)
		taken->waker = *waker;
	return sbmon_sample_stack(mon, event, &taken->frames);
}

static int keep(const struct sbmon_event *event, void *context)
{
	struct recording *recording = context;

	if (event->kind == SBMON_SAMPLE)
		return keep_sample(recording, event);
	if (event->kind == SBMON_LOST) {
		recording->lost[event->lost->cause] += event->lost->count;
		return 0;
	}
	if (array_reserve(&recording->threads, &recording->threads_capacity,
			  recording->nr_threads + 1, sizeof(*event->times)))
		return -ENOMEM;
	recording->threads[recording->nr_threads++] = *event->times;
	return 0;
}

static void release(void *context)
{
	struct recording *recording = context;

	free(recording->samples);
	free(recording->threads);
}

struct recording *recording_start(const struct sbmon_opts *opts, const struct sbmon_target *target,
				  const struct sbmon_profile_opts *profile)
{
	struct recording *recording = allocate(sizeof(*recording));
	struct sbmon *mon;

	defer(release, recording);
	recording->monitor = monitor_new(SBMON_READY, opts, target);
	mon = recording->monitor->mon;
	assert_ok(sbmon_profile(mon, profile));
	assert_ok(sbmon_track_symbols(mon, NULL));
	assert_ok(sbmon_subscribe(mon, SBMON_SAMPLE | SBMON_TIMES | SBMON_LOST, keep, recording));
	assert_ok(sbmon_start(mon));
	return recording;
}

static const char *fold(struct sbmon *mon, const struct sbmon_stack *stack)
{
	char *text, *kept;
	size_t size;
	FILE *stream = open_memstream(&text, &size);

	assert_non_null(stream);
	for (uint32_t i = stack->depth; i--;) {
		const struct sbmon_frame *frame;

		assert_ok(sbmon_name_frame(mon, stack->frames[i], 0, &frame));
		fprintf(stream, ";%s", frame->function ?: "?");
	}
	fclose(stream);
	kept = format("%s;", text);
	free(text);
	return kept;
}

static int by_thread(const void *left, const void *right)
{
	const struct taken *a = left, *b = right;

	if (a->tid != b->tid)
		return a->tid < b->tid ? -1 : 1;
	return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

static int by_tid(const void *left, const void *right)
{
	return ((const struct sbmon_times *)left)->tid - ((const struct sbmon_times *)right)->tid;
}

/* The threads that had one number in turn are taken together. */
static void check_totals(struct recording *recording)
{
	const struct sbmon_times *thread = recording->threads;
	size_t sample = 0;

	qsort(recording->threads, recording->nr_threads, sizeof(*thread), by_tid);
	for (size_t left = recording->nr_threads; left;) {
		uint64_t told[SBMON_BLOCKED + 1] = {}, spent[SBMON_BLOCKED + 1] = {};
		int32_t tid = thread->tid;

		for (; left && thread->tid == tid; thread++, left--) {
			spent[SBMON_RUNNABLE] += thread->runnable_ns;
			spent[SBMON_INTERRUPTIBLE] += thread->interruptible_ns;
			spent[SBMON_UNINTERRUPTIBLE] += thread->uninterruptible_ns;
		}
		for (; sample < recording->nr_samples && recording->samples[sample].tid <= tid;
		     sample++)
			told[recording->samples[sample].state] += recording->samples[sample].period;
		for (int state = SBMON_RUNNABLE; state <= SBMON_BLOCKED; state++)
			assert_int_equal(told[state], spent[state]);
	}
}

void recording_stop(struct recording *recording)
{
	const char **folded;

	monitor_stop(recording->monitor);
	folded = allocate((recording->nr_samples + 1) * sizeof(char *));
	for (size_t i = 0; i < recording->nr_samples; i++) {
		struct taken *taken = &recording->samples[i];
		uint32_t id = taken->frames->id;

		assert_in_range(id, 0, recording->nr_samples);
		taken->stack = folded[id] =
			folded[id] ?: fold(recording->monitor->mon, taken->frames);
	}
	if (recording->nr_samples)
		qsort(recording->samples, recording->nr_samples, sizeof(struct taken), by_thread);
	if (recording->nr_threads)
		check_totals(recording);
}

struct recording *record_command(const struct sbmon_profile_opts *profile, char *const *argv,
				 uint64_t **output)
{
	char *line = format("exec >%s", scratch("output")), *text;
	struct recording *recording;

	line = format("%s; exec", line);
	for (; *argv; argv++)
		line = format("%s '%s'", line, *argv);
	recording = recording_start(NULL, TARGET(.command = ARGV("sh", "-c", line)), profile);
	assert_ok(sbmon_wait(recording->monitor->mon));
	assert_int_equal(sbmon_wait_command(recording->monitor->mon, 0), 0);
	recording_stop(recording);
	if (!output)
		return recording;

	*output = allocate(MAX_NUMBERS * sizeof(**output));
	text = read_file(scratch("output"));
	for (int i = 0; i < MAX_NUMBERS; i++)
		(*output)[i] = strtoull(text, &text, 10);
	return recording;
}

static bool is_chosen(const struct taken *taken, const struct choice *choice)
{
	return (!choice->pid || taken->pid == choice->pid) &&
	       (!choice->tid || taken->tid == choice->tid) &&
	       (!choice->states || choice->states >> taken->state & 1) &&
	       taken->period >= choice->at_least &&
	       (!choice->stack || strstr(taken->stack, choice->stack));
}

struct sum recording_sum(const struct recording *recording, const struct choice *choice)
{
	static const struct taken none = { .stack = "(no sample)" };
	struct sum sum = { .heaviest = &none };
	int32_t last_tid = -1;

	for (size_t i = 0; i < recording->nr_samples; i++) {
		const struct taken *taken = &recording->samples[i];

		if (!is_chosen(taken, choice))
			continue;
		sum.samples++;
		sum.threads += taken->tid != last_tid;
		last_tid = taken->tid;
		sum.period += taken->period;
		if (taken->period > sum.heaviest->period)
			sum.heaviest = taken;
	}
	return sum;
}

const struct sbmon_times *times_of(const struct recording *recording, int32_t tid)
{
	for (size_t i = 0; i < recording->nr_threads; i++)
		if (recording->threads[i].tid == tid)
			return &recording->threads[i];
	fail_msg("thread %d has no times", tid);
}

const struct sbmon_times *times_named(const struct recording *recording, const char *comm)
{
	for (size_t i = 0; i < recording->nr_threads; i++)
		if (!strcmp(recording->threads[i].comm, comm))
			return &recording->threads[i];
	fail_msg("no thread named %s has times", comm);
}
