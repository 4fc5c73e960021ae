// SPDX-License-Identifier: GPL-2.0-only
/* Measures the loaded BPF programs at each tick. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <sbmon/usage.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "maps.h"
#include "survey.h"
#include "usage/records.h"
#include "util.h"

#define PREFIX "sbmon_usage_"
#define TIES_PREFIX "sbmon_ties_"

/*
 * A survey visits every open file, so the next waits for a multiple of its CPU
 * time. The wait is short after a load, which an attachment is likely to follow.
 */
#define SURVEY_WAIT 2000
#define SURVEY_WAIT_AFTER_LOAD 20
#define SURVEYS_AFTER_LOAD 2

struct meter {
	struct sbmon *mon;
	struct sbmon_bpf *skeleton;
	int timing_fd;
	struct map_sizes maps;
	struct record_usage_reading readings[512];
	size_t nr_readings;

	bool with_ties;
	struct survey_plan plan;
	uint64_t surveyed_at, survey_cost;
	unsigned int early_surveys; /* that are still to come */
};

static void flush_readings(struct meter *meter)
{
	if (meter->nr_readings)
		live_note(meter->mon, NULL, RECORD_USAGE_READINGS, meter->readings,
			  meter->nr_readings * sizeof(*meter->readings));
	meter->nr_readings = 0;
}

static int visit_prog(const void *bytes, void *context)
{
	const struct usage_item *item = bytes;
	struct meter *meter = context;
	const struct sbmon_prog *prog = sbmon_find_prog(meter->mon, item->id);
	uint64_t map_bytes = 0;
	int error = 0;

	if (prog && !object_owns(meter->mon, item->id, NULL))
		error = map_sizes_of(&meter->maps, live_proc_fd(meter->mon), prog, &map_bytes);
	survey_plan_add(&meter->plan, item);
	meter->readings[meter->nr_readings++] =
		(struct record_usage_reading){ .id = item->id,
					     .bytes = item->pages * getpagesize(),
					     .runs = item->runs,
					     .run_ns = item->run_ns,
					     .map_bytes = map_bytes };
	if (meter->nr_readings == ARRAY_SIZE(meter->readings))
		flush_readings(meter);
	return error;
}

static uint64_t thread_time(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static int survey_if_due(struct meter *meter, uint64_t now, struct record_usage_done *done)
{
	uint64_t wait = meter->early_surveys ? SURVEY_WAIT_AFTER_LOAD : SURVEY_WAIT, began;
	int error;

	if (!meter->with_ties || now - meter->surveyed_at < wait * meter->survey_cost)
		return 0;
	began = thread_time();
	error = survey_run(meter->mon, meter->skeleton, &meter->plan);
	meter->survey_cost = thread_time() - began;
	meter->surveyed_at = now;
	if (meter->early_surveys)
		meter->early_surveys--;
	done->flags |= RECORD_USAGE_SURVEYED;
	return error;
}

static int measure(struct sbmon *mon, void *self)
{
	struct record_usage_done done = { .read_at = live_now(mon) };
	struct meter *meter = self;
	int error;

	meter->plan = (struct survey_plan){};
	error = object_iterate(meter->skeleton->progs.sbmon_usage_read, sizeof(struct usage_item),
			       visit_prog, meter);
	flush_readings(meter);
	error = error ?: survey_if_due(meter, done.read_at, &done);
	done.map_bytes = map_sizes_end_round(&meter->maps);
	if (!error)
		live_note(mon, NULL, RECORD_USAGE_DONE, &done, sizeof(done));
	return error;
}

static int on_load(const struct sbmon_event *event, void *context)
{
	struct meter *meter = context;

	meter->early_surveys = SURVEYS_AFTER_LOAD;
	return 0;
}

/* Unlike the sysctl, a descriptor cannot outlive us. */
static int enable_timing(struct meter *meter)
{
	meter->timing_fd = bpf_enable_stats(BPF_STATS_RUN_TIME);
	if (meter->timing_fd == -EPERM)
		return fail(
			-EPERM,
			"no permission to time BPF programs: run as root, or with CAP_SYS_ADMIN");
	if (meter->timing_fd < 0)
		return fail(meter->timing_fd, "cannot switch on the timing of BPF programs: %m");
	return 0;
}

static int usage_prepare(struct sbmon *mon, void *self)
{
	struct meter *meter = self;
	/* Timing needs the most, so its refusal names a capability that is enough for all. */
	int error = enable_timing(meter) ?: object_use(mon, PREFIX, &meter->skeleton);

	if (error)
		return error;
	meter->skeleton->rodata->usage_nr_cpus = libbpf_num_possible_cpus();
	if (!meter->with_ties)
		return 0;
	error = object_use(mon, TIES_PREFIX, &meter->skeleton);
	return error ?: handle_subscribe(mon, SBMON_BPF_LOAD, on_load, meter);
}

static int usage_start(struct sbmon *mon, void *self)
{
	return object_attach(mon, PREFIX);
}

static void usage_release(void *self)
{
	struct meter *meter = self;

	close_fd(&meter->timing_fd);
	map_sizes_release(&meter->maps);
	free(meter);
}

static const struct feature_ops usage_ops = {
	.prepare = usage_prepare,
	.start = usage_start,
	.begin = measure,
	.tick = measure,
	.stop = measure,
	.release = usage_release,
};

int sbmon_measure_bpf(struct sbmon *mon, const struct sbmon_usage_opts *opts)
{
	struct sbmon_usage_opts ours;
	struct meter *meter;
	int error = handle_configurable(mon, __func__) ?: copy_opts(&ours, sizeof(ours), opts);

	if (error)
		return error;
	if (ours.flags & ~(uint64_t)SBMON_USAGE_TIES)
		return fail(-EINVAL, "an option is unknown to libsbmon %s", sbmon_version());
	if (live_find_feature(mon, &usage_ops))
		return fail(-EALREADY, "%s() may be called only once", __func__);

	meter = calloc(1, sizeof(*meter));
	if (!meter)
		return fail_no_memory();
	meter->mon = mon;
	meter->timing_fd = -1;
	meter->maps.period = 1;
	meter->with_ties = ours.flags & SBMON_USAGE_TIES;
	return live_add_feature(mon, &usage_ops, meter);
}
