// SPDX-License-Identifier: GPL-2.0-only
/* Puts on-CPU and off-CPU samples on one scale, which is time wherever that is honest. */
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "recording.h"

#define NSEC_PER_SEC 1000000000ULL

static const char *name_of(const struct event *event)
{
	return event->key.source->name ?: "";
}

/* "cycles" also finds "cycles:P" and "cpu_core/cycles/". */
static bool is_named(const struct event *event, const char *wanted)
{
	const char *name = name_of(event), *slash = strchr(name, '/');
	size_t length = strlen(wanted);

	if (!strncasecmp(name, wanted, length) && strchr(":/", name[length]))
		return true;
	return slash && !strncasecmp(slash + 1, wanted, length) && strchr(",/", slash[1 + length]);
}

static bool is_off_cpu(const struct event *event)
{
	return event->key.source->off_cpu;
}

static bool is_clock(const struct event *event)
{
	const struct perf_event_attr *attr = event->key.source->attr;

	return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_CPU_CLOCK ||
						    attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

/* A machine with two kinds of core has this event twice, with the PMU in the upper bits. */
static bool is_cycles(const struct event *event)
{
	const struct perf_event_attr *attr = event->key.source->attr;

	return attr->type == PERF_TYPE_HARDWARE &&
	       (uint32_t)attr->config == PERF_COUNT_HW_CPU_CYCLES;
}

static bool has_exact_times(const struct recording *recording)
{
	for (size_t i = 0; i < recording->threads.count; i++)
		if (((const struct thread *)recording->threads.all[i])->exact)
			return true;
	return false;
}

/* Cycles are time if the threads' times are known, or how often they were sampled. */
static bool tells_time(const struct event *event, bool exact)
{
	const struct perf_event_attr *attr = event->key.source->attr;

	return is_off_cpu(event) || is_clock(event) ||
	       (is_cycles(event) && (exact || (attr->freq && attr->sample_freq)));
}

static int choose_by_name(struct recording *recording, const char *wanted)
{
	bool found = false;

	for (size_t i = 0; i < recording->events.count; i++) {
		struct event *event = recording->events.all[i];

		event->shown = is_named(event, wanted);
		found |= event->shown;
	}
	if (found)
		return 0;
	complain("%s has no event '%s'", recording->path, wanted);
	for (size_t i = 0; i < recording->events.count; i++)
		if (((struct event *)recording->events.all[i])->samples)
			complain("it has samples of %s", name_of(recording->events.all[i]));
	return EXIT_FAILURE;
}

/* Off-CPU time, and the first event that tells on-CPU time; or else the first with samples. */
static void choose_by_default(struct recording *recording, bool exact)
{
	const struct event *on_cpu = NULL;
	bool found = false;

	for (size_t i = 0; i < recording->events.count; i++) {
		struct event *event = recording->events.all[i];

		if (!on_cpu && event->samples && tells_time(event, exact) && !is_off_cpu(event))
			on_cpu = event;
		event->shown =
			is_off_cpu(event) || event == on_cpu ||
			(on_cpu && is_cycles(on_cpu) && is_cycles(event) &&
			 event->key.source->attr->config != on_cpu->key.source->attr->config);
		found |= event->shown && event->samples;
	}
	for (size_t i = 0; i < recording->events.count; i++) {
		struct event *event = recording->events.all[i];

		if (!found)
			found = event->shown = event->samples;
		else if (event->samples && !event->shown)
			complain("the samples of %s are left out: see them with --event",
				 name_of(event));
	}
}

static uint64_t scale(uint64_t value, unsigned __int128 numerator, uint64_t denominator)
{
	return denominator ? value * numerator / denominator : 0;
}

static uint64_t cycles_to_ns(const struct tally *tally)
{
	const struct thread *thread = tally->key.thread;
	const struct event *event = tally->key.event;
	const struct perf_event_attr *attr = event->key.source->attr;

	if (thread->exact)
		return scale(tally->weight, thread->ns[SBMON_RUNNING], thread->periods);
	return attr->freq ?
		       scale(tally->weight, scale(event->samples, NSEC_PER_SEC, attr->sample_freq),
			     event->periods) :
		       0;
}

static void weigh_in_time(struct recording *recording)
{
	for (size_t i = 0; i < recording->tallies.count; i++) {
		struct tally *tally = recording->tallies.all[i];

		if (tally->key.event->shown && is_cycles(tally->key.event))
			tally->key.thread->periods += tally->weight;
	}
	for (size_t i = 0; i < recording->tallies.count; i++) {
		struct tally *tally = recording->tallies.all[i];

		if (!tally->key.event->shown)
			continue;
		if (is_cycles(tally->key.event))
			tally->weight = cycles_to_ns(tally);
		if (!tally->key.thread->exact)
			tally->key.thread->ns[tally->key.state] += tally->weight;
		recording->sampled_states |= 1U << tally->key.state;
	}
}

int recording_weigh(struct recording *recording)
{
	bool exact = has_exact_times(recording);

	if (!recording->filter->event)
		choose_by_default(recording, exact);
	else if (choose_by_name(recording, recording->filter->event))
		return EXIT_FAILURE;

	recording->in_time = true;
	for (size_t i = 0; i < recording->events.count; i++) {
		const struct event *event = recording->events.all[i];

		if (event->shown && event->samples && !tells_time(event, exact)) {
			recording->in_time = false;
			recording->unit = name_of(event);
		}
	}
	if (recording->in_time)
		weigh_in_time(recording);
	return 0;
}
