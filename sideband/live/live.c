// SPDX-License-Identifier: GPL-2.0-only
/* The course of a live run: its start and its end. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

#include "live.h"

static struct live *live_of_source(struct source *source)
{
	return container_of(source, struct live, source);
}

int live_add_feature(struct sbmon *mon, const struct feature_ops *ops, void *self)
{
	struct live *live = live_of(mon);

	if (array_reserve(&live->features, &live->features_capacity, live->nr_features + 1,
			  sizeof(*live->features))) {
		if (ops->release)
			ops->release(self);
		return -ENOMEM;
	}
	live->features[live->nr_features++] = (struct feature){ ops, self };
	return 0;
}

void *live_find_feature(struct sbmon *mon, const struct feature_ops *ops)
{
	struct live *live = live_of(mon);

	for (size_t i = 0; i < live->nr_features; i++)
		if (live->features[i].ops == ops)
			return live->features[i].self;
	return NULL;
}

int live_proc_fd(const struct sbmon *mon)
{
	return live_of(mon)->proc_fd;
}

const struct hierarchy *live_hierarchy(const struct sbmon *mon)
{
	return &live_of(mon)->hierarchy;
}

static int live_flush(struct source *source)
{
	struct live *live = live_of_source(source);
	int error = live_check(live) ?: live_drain(source->mon);

	return !error && live->scan_due ? scan(live) : error;
}

static int tick(struct source *source)
{
	return live_tick(live_of_source(source));
}

static int live_prepare(struct source *source)
{
	struct live *live = live_of_source(source);
	struct target *target = &live->state->target;
	int error = live->command.argv ? command_fork(&live->command) : 0;

	if (!error && live->command.argv && target_is_all(target) && !target->cpus.count &&
	    !(target->flags & SBMON_TARGET_ALL))
		target->command_pid = live->target->command_pid = live->command.pid;
	return error;
}

void live_lacks_bpf(struct sbmon *mon)
{
	snprintf(live_of(mon)->lacks, sizeof(live_of(mon)->lacks), "%s", sbmon_error());
}

/* No later scan could make up for the loss of these. */
static int note_beginning(struct live *live)
{
	struct sbmon *mon = live->source.mon;
	struct sample_id sample_id = { .time = live_now(mon), .cpu = -1 };
	struct {
		struct record_begin begin;
		char lacks[sizeof(live->lacks)];
	} body = { .begin = { DUMP_FORMAT_VERSION, handle_wanted(mon), handle_opts(mon)->view } };

	memcpy(body.lacks, live->lacks, sizeof(body.lacks));
	live_note(mon, &sample_id, RECORD_BEGIN, &body, sizeof(body.begin) + strlen(body.lacks) + 1);
	clock_note_changes(live, sample_id.time);
	if (live->target)
		live_note(mon, &sample_id, RECORD_TARGET, live->target, live->target_size);
	return live->unqueued ? fail_no_memory() : 0;
}

static int set_up(struct live *live)
{
	int error = timers_make(live);

	error = error ?: call_features(live, prepare);
	error = error ?: call_features(live, load);
	error = error ?: hotplug_listen(live);
	return error ?: rings_open(live);
}

/* First listen, then look: what happens in between is seen twice, and not missed. */
static int seed(struct live *live)
{
	int error = call_features(live, start);

	error = error ?: rings_poll(live, true);
	error = error ?: rings_enable(&live->rings, true);
	error = error ?: scan(live);
	return error ?: handle_open_error(live->source.mon);
}

static int live_open(struct source *source)
{
	struct live *live = live_of_source(source);
	int error = set_up(live) ?: note_beginning(live) ?: seed(live);

	error = error ?: call_features(live, begin);
	if (!error && live->command.argv)
		error = timers_await_command(live) ?: command_execute(&live->command);
	if (error)
		return error;
	timers_start(live);
	live->opened = true;
	return 0;
}

static int live_subscribed(struct source *source)
{
	return call_features(live_of_source(source), subscribed);
}

static int finish(struct live *live)
{
	struct sbmon *mon = live->source.mon;
	int error = hotplug_check(live) ?: live_drain(mon);

	error = error ?: call_features(live, stop);
	error = error ?: rings_enable(&live->rings, false);
	error = error ?: live_flush(&live->source) ?: drain_all(live);
	error = error ?: call_features(live, finish) ?: drain_all(live);
	live_note(mon, NULL, RECORD_END, NULL, 0);
	return error ?: drain_all(live);
}

static void let_go(struct live *live)
{
	while (live->nr_features) {
		struct feature *feature = &live->features[--live->nr_features];

		if (feature->ops->release)
			feature->ops->release(feature->self);
	}
	timers_free(live);
	hotplug_release(live);
	rings_close(&live->rings);
}

static int live_close(struct source *source)
{
	struct live *live = live_of_source(source);
	int error = live->opened ? finish(live) : 0;

	/* Features may have subscribed to it. */
	if (live->state->begun)
		state_end(live->state);
	let_go(live);
	return error;
}

static void live_free(struct source *source)
{
	struct live *live = live_of_source(source);

	let_go(live);
	command_release(&live->command);
	order_free(&live->order);
	hierarchy_close(&live->hierarchy);
	close_fd(&live->proc_fd);
	close_fd(&live->wake_fd);
	free(live->features);
	free(live->target);
	free(live);
}

static const struct source_ops live_ops = {
	.prepare = live_prepare,
	.open = live_open,
	.subscribed = live_subscribed,
	.flush = live_flush,
	.tick = tick,
	.close = live_close,
	.free = live_free,
};

int live_source_new(struct sbmon *mon, struct source **source)
{
	struct live *live = malloc(sizeof(*live));
	int error;

	if (!live)
		return fail_no_memory();
	*live = (struct live){ .source = { .ops = &live_ops, .mon = mon },
			       .state = handle_state(mon),
			       .proc_fd = -1,
			       .hierarchy.fd = -1,
			       .command = COMMAND_NONE,
			       .wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) };
	*source = &live->source;
	if (live->wake_fd < 0)
		return fail(-errno, "cannot make an eventfd: %m");
	error = proc_open(live);
	if (error)
		return error;
	clock_init(live);
	return hierarchy_open(&live->hierarchy, live->proc_fd) ?: events_declare(live);
}
