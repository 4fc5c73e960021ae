// SPDX-License-Identifier: GPL-2.0-only
/* Which perf events a live run has. */
#include <errno.h>
#include <string.h>
#include <time.h>

#include "live.h"

void events_make_live(struct perf_event_attr *attr)
{
	attr->sample_type |= LIVE_SAMPLE_TYPE;
	attr->sample_type &= ~(uint64_t)(PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID);
	attr->sample_id_all = attr->use_clockid = attr->disabled = 1;
	attr->clockid = CLOCK_MONOTONIC;
}

int live_add_event(struct sbmon *mon, const char *name, const struct perf_event_attr *attr,
		   bool synthetic, struct evsel **added)
{
	struct perf_event_attr ours = *attr;
	int error;

	if (ours.sample_type & PERF_SAMPLE_READ || ours.write_backward || ours.inherit)
		return fail(
			-EINVAL,
			"the event '%s' cannot share the rings: clear PERF_SAMPLE_READ, write_backward and inherit",
			name);
	events_make_live(&ours);
	/* The first event asks for these already, and each would come twice. */
	ours.task = ours.comm = ours.comm_exec = ours.mmap = ours.mmap2 = ours.build_id = 0;
	ours.ksymbol = ours.bpf_event = ours.cgroup = ours.enable_on_exec = 0;
	ours.read_format = 0;
	/* This one brings forks and exits with it. */
	live_of(mon)->state->evsels.all[EVSEL_SIDEBAND]->attr.mmap_data |= ours.mmap_data;
	ours.mmap_data = 0;

	error = evsels_add(&live_of(mon)->state->evsels, &ours, sizeof(ours), added);
	if (error)
		return error;
	(*added)->synthetic = synthetic;
	return evsel_set_name(*added, name, strlen(name));
}

int sbmon_add_event(struct sbmon *mon, const char *name, const struct perf_event_attr *attr,
		    sbmon_callback callback, void *context)
{
	struct consumer consumer = { .mask = SBMON_SAMPLE,
				     .callback = callback,
				     .context = context };
	struct perf_event_attr ours;
	struct evsel *evsel;
	int error = handle_configurable(mon, __func__);

	if (!error && (!name || !attr || !callback))
		error = fail(-EINVAL, "an event needs a name, an attr and a callback");
	/* The kernel reads a size of 0 in the same way. */
	error = error ?: copy_sized(&ours, sizeof(ours), attr, attr->size ?: PERF_ATTR_SIZE_VER0);
	error = error ?: live_add_event(mon, name, &ours, false, &evsel);
	if (error)
		return error;
	consumer.only = &evsel->public;
	return dispatch_add(&mon->state.dispatch, &consumer);
}

int events_declare(struct live *live)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_DUMMY,
					.sample_period = 1,
					.exclude_kernel = 1,
					.task = 1,
					.comm = 1,
					.comm_exec = 1,
					.ksymbol = 1,
					.bpf_event = 1,
					.cgroup = 1 };
	struct evsel *evsel;
	int error;

	events_make_live(&attr);
	live->state->evsels.own = true;
	error = evsels_add(&live->state->evsels, &attr, sizeof(attr), &evsel);
	return error ?: evsel_set_name(evsel, "dummy", sizeof("dummy"));
}

void events_follow_plan(struct live *live)
{
	struct perf_event_attr *attr = &live->state->evsels.all[EVSEL_SIDEBAND]->attr;
	struct plan *plan = &live->plan;
	/* Without the tracepoints, only the new image's mappings tell a set-uid exec from an exit.
	 */
	bool tell_execs = !(plan->needs & NEED_LIFECYCLE) || *plan->without_bpf;

	/* The kernel ignores mmap2 without mmap. */
	attr->mmap = attr->mmap2 = plan->needs & NEED_MAPPINGS || tell_execs;
	attr->build_id = !!(plan->needs & NEED_BUILD_IDS);
	if (plan->needs & NEED_MAPPINGS || attr->mmap_data)
		plan->kinds |= SBMON_MMAP;
	if (live->state->evsels.count > 1)
		plan->kinds |= SBMON_SAMPLE;
}
