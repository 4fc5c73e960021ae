// SPDX-License-Identifier: GPL-2.0-only
/* sbmon_profile(): from a caller's options to events and producers. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "events/events.h"
#include "profile/unwind_stage.h"
#include "profiler.h"
#include "symbols/producer.h"
#include "util.h"

#define KNOWN_FLAGS (SBMON_PROFILE_OFF_CPU | SBMON_PROFILE_STACKS | SBMON_PROFILE_WAKERS)
/* Not a round number, which would beat in step with the program's timers. */
#define DEFAULT_FREQUENCY 999

static int check_opts(const struct sbmon_profile_opts *opts)
{
	if (opts->flags & ~KNOWN_FLAGS)
		return fail(-EINVAL, "a profile flag is unknown to libsbmon %s", sbmon_version());
	if (!(opts->flags & SBMON_PROFILE_OFF_CPU) &&
	    (opts->flags & SBMON_PROFILE_WAKERS || opts->threshold_ns))
		return fail(-EINVAL,
			    "wakers and a threshold are about waits: record off-CPU time too");
	if (opts->frequency && opts->period)
		return fail(-EINVAL, "there is both a frequency and a period: choose one");
	if (opts->flags && !ARCH_MACHINE)
		return fail(-ENOTSUP, "stacks can be taken only on x86-64");
	return 0;
}

/* A virtual machine may count cycles and still have no interrupt to sample them with. */
static bool can_sample_cycles(void)
{
	struct perf_event_attr attr = { .size = sizeof(attr),
					.type = PERF_TYPE_HARDWARE,
					.config = PERF_COUNT_HW_CPU_CYCLES,
					.sample_period = 1000000,
					.disabled = 1 };
	int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	bool opened = fd >= 0;

	close_fd(&fd);
	return opened;
}

static bool is_software(const struct perf_event_attr *attr, uint64_t config)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config == config;
}

static int check_frequency(struct sbmon *mon, const struct perf_event_attr *attr)
{
	char text[32];
	unsigned long long limit;

	if (!attr->freq || read_text_at(live_proc_fd(mon), "sys/kernel/perf_event_max_sample_rate",
					text, sizeof(text)) <= 0)
		return 0;
	limit = strtoull(text, NULL, 10);
	if (attr->sample_freq <= limit)
		return 0;
	return fail(
		-EINVAL,
		"%llu Hz is above kernel.perf_event_max_sample_rate, which is %llu: ask for less",
		attr->sample_freq, limit);
}

/* A term in the event's name wins over the options. */
static void set_rate(struct perf_event_attr *attr, const struct sbmon_profile_opts *opts)
{
	if (attr->sample_period)
		return;
	attr->freq = !opts->period;
	attr->sample_period = opts->period ?: opts->frequency ?: DEFAULT_FREQUENCY;
}

static int complete_event(struct sbmon *mon, struct named_event *event,
			  const struct sbmon_profile_opts *opts)
{
	struct perf_event_attr *attr = &event->attr;

	if (attr->type == EVENT_TYPE_ABSENT)
		return fail(-ENOENT, "this machine has no event '%s': try cpu-clock", event->name);
	if (attr->type == EVENT_TYPE_DURATION || event->uncore)
		return fail(-EINVAL, "the event '%s' can be counted, but not sampled", event->name);
	if (opts->flags && attr->type == PERF_TYPE_TRACEPOINT)
		return fail(
			-EINVAL,
			"stacks cannot be taken at the tracepoint '%s': record it on its own, without them",
			event->name);

	set_rate(attr, opts);
	attr->sample_type = PROFILE_SAMPLE_TYPE | (opts->flags ? PERF_SAMPLE_CALLCHAIN : 0);
	/* Some kernels walk the stacks before they ask our program, and this half is of no use. */
	attr->exclude_callchain_user = opts->flags != 0;
	return check_frequency(mon, attr);
}

/* Drops each dummy. The handle is left as it was unless all the others will do. */
static int add_events(struct profiler *profiler, struct named_events *events,
		      const struct sbmon_profile_opts *opts)
{
	struct evsel *evsel;
	int error = 0;

	for (size_t i = 0; !error && i < events->count; i++)
		error = complete_event(profiler->mon, &events->all[i], opts);
	profiler->first_event = profiler->mon->state.evsels.count;
	for (size_t i = 0; !error && i < events->count; i++) {
		const struct named_event *event = &events->all[i];

		if (is_software(&event->attr, PERF_COUNT_SW_DUMMY))
			continue;
		error = live_add_event(profiler->mon, event->name, &event->attr, false, &evsel);
		profiler->nr_events++;
	}
	return error;
}

static int add_offcpu_event(struct profiler *profiler)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_BPF_OUTPUT,
		.sample_period = 1,
		.sample_type = PROFILE_SAMPLE_TYPE | PERF_SAMPLE_ADDR | PERF_SAMPLE_CALLCHAIN,
	};

	if (!(profiler->flags & SBMON_PROFILE_OFF_CPU))
		return 0;
	return live_add_event(profiler->mon, SBMON_OFFCPU_EVENT, &attr, true,
			      &profiler->offcpu.evsel);
}

int sbmon_profile(struct sbmon *mon, const struct sbmon_profile_opts *opts)
{
	struct profiler profiler = { .mon = mon };
	struct named_events events = {};
	struct sbmon_profile_opts ours;
	int error = handle_configurable(mon, __func__) ?: copy_opts(&ours, sizeof(ours), opts);

	error = error ?: check_opts(&ours);
	if (error)
		return error;
	if (profiler_is_added(mon))
		return fail(-EALREADY, "the handle profiles already: name all events in one call");
	profiler.flags = ours.flags;
	profiler.threshold_ns = ours.threshold_ns;

	error = events_parse(&events, ours.events ?: can_sample_cycles() ? "cycles" : "cpu-clock");
	error = error ?: add_events(&profiler, &events, &ours) ?: add_offcpu_event(&profiler);
	events_release(&events);
	return error ?: symbols_add(mon) ?: profiler_add(&profiler);
}
