// SPDX-License-Identifier: GPL-2.0-only
/* Hands each record to the table or the consumer that it is for. */
#include <errno.h>
#include <string.h>

#include "count/count.h"
#include "profile/profile.h"
#include "state.h"
#include "tables/lifecycle.h"
#include "tables/members.h"
#include "usage/usage.h"
#include "util.h"

/* The owner of a family is added with its first record. sbmon_track_symbols() adds its own. */
static int (*const owners[])(struct state *state) = {
	[RECORD_FAMILY_COUNT] = counts_register,
	[RECORD_FAMILY_PROFILE] = profile_register,
	[RECORD_FAMILY_USAGE] = usage_register,
};

static int apply_lost(struct state *state, const struct record *record)
{
	const struct body_lost *body = record->body;

	progs_forget_symbols(&state->progs);
	state_emit_lost(state, SBMON_LOSS_RECORDS, body->count);
	return 0;
}

static int apply_loss(struct state *state, const struct record *record)
{
	const struct record_loss *body = record->body;

	state_emit_lost(state, body->cause, body->count);
	return 0;
}

/* One of a synthetic event only names the samples that follow their thread's EXIT. */
static int apply_comm(struct state *state, const struct record *record)
{
	const struct body_comm *body = record->body;

	if (!record->evsel->synthetic)
		return exec_comm(state, record);
	state->exited = (struct sbmon_task){ .pid = body->pid, .tid = body->tid };
	copy_comm(state->exited.comm, body->comm, record->size - sizeof(*body));
	return 0;
}

static int apply_sample(struct state *state, const struct record *record)
{
	struct sbmon_sample sample;
	struct sbmon_waker waker;
	struct sbmon_event event = { .kind = SBMON_SAMPLE, .sample = &sample };
	/* The sample may be of a task in its last moments, after its EXIT. */
	struct sbmon_task unknown = { .pid = record->pid, .tid = record->tid };
	struct task *task;
	int error;

	if (!state_wants(state, SBMON_SAMPLE))
		return 0;
	error = record_decode_sample(record, &sample);
	if (error)
		return error;

	sample.state = sbmon_sample_state(&sample);
	if (record->waker)
		sample.waker = waker_decode((const void *)(record->waker + 1), &waker);
	task = tasks_find(&state->tasks, record->tid);
	if (task)
		event.task = &task->public;
	else
		event.task = record->tid == state->exited.tid ? &state->exited : &unknown;
	event.flags = record->evsel->synthetic ? 0 : members_flag(state, members_has(task));
	state->sample = &sample;
	state_emit(state, &event);
	state->sample = NULL;
	return 0;
}

static int apply_mode(struct state *state, const struct record *record)
{
	state->lifecycle = ((const struct record_mode *)record->body)->flags & MODE_LIFECYCLE;
	return 0;
}

static int apply_clock(struct state *state, const struct record *record)
{
	memcpy(&state->clock, record->body, sizeof(state->clock));
	return 0;
}

static int apply_target(struct state *state, const struct record *record)
{
	return target_from_record(&state->target, record);
}

static int apply_tick(struct state *state, const struct record *record)
{
	state_emit_kind(state, SBMON_TICK);
	return 0;
}

static int apply_end(struct state *state, const struct record *record)
{
	state_end(state);
	return 0;
}

/*
 * A scan takes time. Its findings are timestamped with its start, so the records
 * of that time come after them and correct them. At its end the tables are true.
 */
static int apply_scan_begin(struct state *state, const struct record *record)
{
	state->seeding = !state->scan++;
	state->scanning = true;
	return 0;
}

static int apply_scan_end(struct state *state, const struct record *record)
{
	const struct record_scan_end *body = record->body;
	struct sbmon_ready ready = { .first = state->seeding,
				     .has_progs = !(body->flags & SCAN_NO_PROGS) };
	struct sbmon_event event = { .kind = SBMON_READY, .ready = &ready };

	if (ready.has_progs)
		progs_sweep(state);
	lifecycle_sweep(state);
	cgroups_sweep(state);
	state->seeding = state->scanning = false;

	cgroups_announce(state);
	members_consider_all(state, ready.first);
	lifecycle_announce(state);
	progs_announce(state);
	state_emit(state, &event);
	return 0;
}

typedef int (*handler)(struct state *state, const struct record *record);

static const handler kernel_handlers[] = {
	[PERF_RECORD_MMAP] = exec_mmap,	      [PERF_RECORD_MMAP2] = exec_mmap,
	[PERF_RECORD_FORK] = lifecycle_fork,  [PERF_RECORD_COMM] = apply_comm,
	[PERF_RECORD_EXIT] = lifecycle_exit,  [PERF_RECORD_CGROUP] = cgroups_create,
	[PERF_RECORD_KSYMBOL] = progs_symbol, [PERF_RECORD_BPF_EVENT] = progs_event,
	[PERF_RECORD_LOST] = apply_lost,      [PERF_RECORD_SAMPLE] = apply_sample,
};

static const struct {
	handler apply;
	size_t min_size;
} own_handlers[] = {
	[RECORD_END] = { apply_end, 0 },
	[RECORD_MODE] = { apply_mode, sizeof(struct record_mode) },
	[RECORD_CLOCK] = { apply_clock, sizeof(struct record_clock) },
	[RECORD_TARGET] = { apply_target, sizeof(struct record_target) },
	[RECORD_TICK] = { apply_tick, 0 },
	[RECORD_SCAN_BEGIN] = { apply_scan_begin, 0 },
	[RECORD_SCAN_END] = { apply_scan_end, sizeof(struct record_scan_end) },
	[RECORD_LOSS] = { apply_loss, sizeof(struct record_loss) },
	[RECORD_MEMBER] = { members_restore, sizeof(struct record_member) },
	[RECORD_ARGS] = { exec_args, sizeof(struct record_args) },
	[RECORD_EXEC] = { exec_done, 0 },
	[RECORD_STATUS] = { lifecycle_status, sizeof(struct record_status) },
	[RECORD_TASK_CGROUP] = { task_cgroup_set, 0 },
	[RECORD_CGROUP_MOVE] = { task_cgroup_move, sizeof(struct record_cgroup_move) },
	[RECORD_CGROUP_REMOVE] = { cgroups_remove, sizeof(struct record_cgroup_remove) },
	[RECORD_CGROUP_CHILD] = { cgroups_create_child, sizeof(struct record_cgroup_child) },
	[RECORD_PROG] = { progs_details, sizeof(struct record_prog) },
};

static int apply_family(struct state *state, const struct record *record)
{
	enum record_family family = RECORD_FAMILY(record->kind);
	const struct consumer *owner = dispatch_owner(&state->dispatch, family);

	if (!owner && family < ARRAY_SIZE(owners)) {
		if (owners[family](state))
			return -ENOMEM;
		owner = dispatch_owner(&state->dispatch, family);
	}
	return owner ? owner->apply(record, owner->context) : 0;
}

/* A record of an unknown kind is from a later release, and is skipped. */
static int apply_own(struct state *state, const struct record *record)
{
	if (RECORD_FAMILY(record->kind) != RECORD_FAMILY_CORE)
		return apply_family(state, record);
	if (record->kind >= ARRAY_SIZE(own_handlers) || !own_handlers[record->kind].apply)
		return 0;
	if (record->size < own_handlers[record->kind].min_size)
		return record_malformed(record);
	return own_handlers[record->kind].apply(state, record);
}

static void emit_begin(struct state *state, const struct record_begin *body, const char *lacks)
{
	struct sbmon_begin begin = {
		.foreign = !body,
		.view = body ? body->view : 0,
		.events = (const struct sbmon_perf_event *const *)state->evsels.all,
		.nr_events = state->evsels.count,
		.without_bpf = lacks && *lacks ? lacks : NULL,
	};
	struct sbmon_event event = { .kind = SBMON_BEGIN, .begin = &begin };

	state->begun = true;
	state_emit(state, &event);
}

static int begin(struct state *state, const struct record *record)
{
	const struct record_begin *body = record->kind == RECORD_BEGIN ? record->body : NULL;

	if (body && record->size < sizeof(*body))
		return record_malformed(record);
	if (body && body->version > DUMP_FORMAT_VERSION)
		return fail(
			-ENOTSUP,
			"the dump has format version %u, and this sbmon reads up to %u: upgrade it",
			body->version, DUMP_FORMAT_VERSION);
	/* A live run listens before it scans, and what it hears meanwhile is part of the seed. */
	state->seeding = body;
	emit_begin(state, body, body ? record_string(record, sizeof(*body)) : NULL);
	return 0;
}

/* What others run and do must not reach a dump that was made of the target. */
static bool is_secret(const struct state *state, const struct record *record)
{
	bool confined = record->kind == RECORD_ARGS ||
			(record->header->type == PERF_RECORD_SAMPLE && !record->evsel->synthetic);

	return confined && members_flag(state, members_has(tasks_find(&state->tasks, record->tid)));
}

static void emit_record(struct state *state, const struct perf_event_header *header)
{
	struct sbmon_event event = { .kind = SBMON_RECORD, .record = header };

	state_emit(state, &event);
}

int state_apply(struct state *state, const struct record *record)
{
	uint32_t type = record->header->type;
	int error = 0;

	if (record->time > state->now)
		state->now = record->time;
	state->cpu = record->cpu;
	if (!state->begun)
		error = begin(state, record);
	if (error || state->ended)
		return error;

	if (state_wants(state, SBMON_RECORD) && !is_secret(state, record)) {
		if (record->waker)
			emit_record(state, &record->waker->header);
		emit_record(state, record->header);
	}
	if (record->kind)
		error = apply_own(state, record);
	else if (type < ARRAY_SIZE(kernel_handlers) && kernel_handlers[type])
		error = kernel_handlers[type](state, record);
	return error ?: dispatch_take_error(&state->dispatch);
}

void state_end(struct state *state)
{
	if (state->ended)
		return;
	if (!state->begun)
		emit_begin(state, NULL, NULL);
	state->cpu = -1;
	state_emit_kind(state, SBMON_END);
	state->ended = true;
}

void state_release(struct state *state)
{
	dispatch_release(&state->dispatch);
	progs_release(&state->progs);
	tasks_release(&state->tasks);
	cgroups_release(&state->cgroups);
	target_release(&state->target);
	evsels_release(&state->evsels);
}
