// SPDX-License-Identifier: GPL-2.0-only
/* Measures the loaded BPF programs at each tick. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <sbmon/usage.h>
#include <stdlib.h>
#include <unistd.h>

#include "fd_scan.h"
#include "maps.h"
#include "shared.h"
#include "usage/records.h"
#include "util.h"

#define PREFIX "sbmon_usage_"
#define FD_SCAN_PREFIX "sbmon_fd_scan_"

/*
 * A descriptor scan visits every open file, so the next waits for a multiple of its CPU
 * time. The wait is short after a load, which an attachment is likely to follow.
 */
#define SCAN_WAIT 2000
#define SCAN_WAIT_AFTER_LOAD 20
#define SCANS_AFTER_LOAD 2

struct usage {
	struct sbmon *mon;
	struct sbmon_bpf *skeleton;
	int timing_fd;
	struct map_sizes maps;
	struct record_usage_reading readings[512];
	size_t nr_readings;

	bool with_holders, scanning;
	struct fd_scan scan;
	uint64_t scanned_at;
	unsigned int early_scans; /* that are still to come */
};

static void flush_readings(struct usage *usage)
{
	if (usage->nr_readings)
		emit_record(live_queue(usage->mon), NULL, RECORD_USAGE_READINGS, usage->readings,
			    usage->nr_readings * sizeof(*usage->readings));
	usage->nr_readings = 0;
}

static int visit_prog(const void *bytes, void *context)
{
	const struct usage_item *item = bytes;
	struct usage *usage = context;
	const struct sbmon_prog *prog = sbmon_find_prog(usage->mon, item->id);
	uint64_t map_bytes = 0;
	int error = 0;

	if (prog && !object_owns(usage->mon, item->id, NULL))
		error = map_sizes_of(&usage->maps, live_proc_fd(usage->mon), prog, &map_bytes);
	usage->readings[usage->nr_readings++] =
		(struct record_usage_reading){ .id = item->id,
					       .bytes = item->pages * getpagesize(),
					       .runs = item->runs,
					       .run_ns = item->run_ns,
					       .map_bytes = map_bytes };
	if (usage->nr_readings == ARRAY_SIZE(usage->readings))
		flush_readings(usage);
	return error;
}

static bool scan_is_due(const struct usage *usage, uint64_t now)
{
	uint64_t wait = usage->early_scans ? SCAN_WAIT_AFTER_LOAD : SCAN_WAIT;

	return usage->with_holders && !usage->scanning &&
	       now - usage->scanned_at >= wait * usage->scan.cpu_ns;
}

/* A measurement waits for its descriptor scan. One that has stalled joins a later measurement. */
static int scan_if_due(struct usage *usage, struct record_usage_done *done)
{
	int error;

	if (scan_is_due(usage, done->read_at)) {
		error = fd_scan_submit(&usage->scan, usage->mon, usage->skeleton);
		if (error)
			return error;
		usage->scanning = true;
		usage->scanned_at = done->read_at;
		usage->early_scans -= !!usage->early_scans;
	}
	if (!usage->scanning || usage->scan.job.pending)
		return job_is_awaited(&usage->scan.job) ? POLL_AGAIN : 0;
	usage->scanning = false;
	done->flags |= USAGE_SCANNED;
	queue_join(live_queue(usage->mon), &usage->scan.queue);
	return error_raise(&usage->scan.error);
}

static int poll(struct sbmon *mon, void *self, enum poll_reason reason)
{
	struct record_usage_done done = {};
	struct usage *usage = self;
	int error;

	if (reason != POLL_BEGIN && reason != POLL_TICK && reason != POLL_STOP)
		return 0;
	done.read_at = live_now(mon);
	error = scan_if_due(usage, &done);
	if (error)
		return error;
	error = iterator_run(usage->skeleton->progs.sbmon_usage_read, sizeof(struct usage_item),
			     visit_prog, usage);
	flush_readings(usage);
	done.map_bytes = map_sizes_end_round(&usage->maps);
	if (!error)
		emit_record(live_queue(mon), NULL, RECORD_USAGE_DONE, &done, sizeof(done));
	return error;
}

static int on_load(const struct sbmon_event *event, void *context)
{
	struct usage *usage = context;

	usage->early_scans = SCANS_AFTER_LOAD;
	return 0;
}

/* Unlike the sysctl, a descriptor cannot outlive us. */
static int enable_timing(struct usage *usage)
{
	usage->timing_fd = bpf_enable_stats(BPF_STATS_RUN_TIME);
	if (usage->timing_fd == -EPERM)
		return fail(
			-EPERM,
			"no permission to time BPF programs: run as root, or with CAP_SYS_ADMIN");
	if (usage->timing_fd < 0)
		return fail(usage->timing_fd, "cannot switch on the timing of BPF programs: %m");
	return 0;
}

static int plan(struct sbmon *mon, void *self, struct plan *plan)
{
	struct consumer consumer = {
		.rank = RANK_PRODUCER, .mask = SBMON_BPF_LOAD, .callback = on_load, .context = self
	};
	struct usage *usage = self;
	/* Timing needs the most, so its refusal names a capability that is enough for all. */
	int error = enable_timing(usage) ?: object_use(mon, PREFIX, &usage->skeleton);

	if (error)
		return error;
	plan->needs |= NEED_BPF;
	plan->kinds |= SBMON_BPF_USAGE;
	usage->skeleton->rodata->usage_nr_cpus = libbpf_num_possible_cpus();
	if (!usage->with_holders)
		return 0;
	error = object_use(mon, FD_SCAN_PREFIX, &usage->skeleton);
	return error ?: dispatch_add(&mon->state.dispatch, &consumer);
}

static void stop(void *self)
{
	struct usage *usage = self;

	close_fd(&usage->timing_fd);
	map_sizes_release(&usage->maps);
}

static void release(void *self)
{
	fd_scan_release(&((struct usage *)self)->scan);
}

static const struct producer_ops ops = {
	.plan = plan,
	.poll = poll,
	.stop = stop,
	.release = release,
};

int sbmon_measure_bpf(struct sbmon *mon, const struct sbmon_usage_opts *opts)
{
	struct sbmon_usage_opts ours;
	struct usage *usage;
	int error = handle_configurable(mon, __func__) ?: copy_opts(&ours, sizeof(ours), opts);

	if (error)
		return error;
	if (ours.flags & ~(uint64_t)SBMON_USAGE_TIES)
		return fail(-EINVAL, "an option is unknown to libsbmon %s", sbmon_version());
	if (producer_find(mon, &ops))
		return fail(-EALREADY, "%s() may be called only once", __func__);

	usage = calloc(1, sizeof(*usage));
	if (!usage)
		return fail_no_memory();
	usage->mon = mon;
	usage->timing_fd = -1;
	fd_scan_init(&usage->scan, mon);
	usage->maps.period = 1;
	usage->with_holders = ours.flags & SBMON_USAGE_TIES;
	return producer_add(mon, &ops, usage);
}
