// SPDX-License-Identifier: GPL-2.0-only
/* Hands each record to the table or the built-in that it is for. */
#include <errno.h>
#include <string.h>

#include "state.h"
#include "tables/lifecycle.h"
#include "tables/members.h"
#include "util.h"

/* The linker gathers each BUILTIN() between these. */
extern const struct builtin *const __start_sbmon_builtins[] __attribute__((weak));
extern const struct builtin *const __stop_sbmon_builtins[] __attribute__((weak));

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

	if (body->cause > SBMON_LOSS_CPUS)
		return record_malformed(record);
	state_emit_lost(state, body->cause, body->count);
	return 0;
}

/* One of a synthetic event only names the samples that follow their thread's EXIT. */
static int apply_comm(struct state *state, const struct record *record)
{
	const struct body_comm *body = record->body;

	if (!record->evsel->synthetic)
		return exec_comm(state, record);
	state->departed = (struct sbmon_task){ .pid = body->pid, .tid = body->tid };
	copy_comm(state->departed.comm, body->comm, record->size - sizeof(*body));
	return 0;
}

static int apply_sample(struct state *state, const struct record *record)
{
	struct sbmon_sample sample;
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

	task = tasks_find(&state->tasks, record->tid);
	if (task)
		event.task = &task->public;
	else
		event.task = record->tid == state->departed.tid ? &state->departed : &unknown;
	event.flags = record->evsel->synthetic ? 0 : members_flag(state, members_has(task));
	state_emit(state, &event);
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

static const handler record_handlers[] = {
	[PERF_RECORD_MMAP] = exec_mmap,      [PERF_RECORD_MMAP2] = exec_mmap,
	[PERF_RECORD_FORK] = lifecycle_fork,	      [PERF_RECORD_COMM] = apply_comm,
	[PERF_RECORD_EXIT] = lifecycle_exit,	      [PERF_RECORD_CGROUP] = cgroups_create,
	[PERF_RECORD_KSYMBOL] = progs_symbol, [PERF_RECORD_BPF_EVENT] = progs_event,
	[PERF_RECORD_LOST] = apply_lost,      [PERF_RECORD_SAMPLE] = apply_sample,
};

static const struct {
	handler apply;
	size_t min_size;
} note_handlers[] = {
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

static int apply_builtin_note(struct state *state, const struct record *record)
{
	for (const struct builtin *const *each = __start_sbmon_builtins;
	     each < __stop_sbmon_builtins; each++) {
		void *self;

		if ((*each)->family != RECORD_FAMILY(record->kind) || !(*each)->body)
			continue;
		self = state_enable(state, *each);
		return self ? (*each)->body(state, self, record) : fail_no_memory();
	}
	return 0;
}

/* A record of an unknown kind is from a later release, and is skipped. */
static int apply_note(struct state *state, const struct record *record)
{
	if (RECORD_FAMILY(record->kind) != RECORD_FAMILY_CORE)
		return apply_builtin_note(state, record);
	if (record->kind >= ARRAY_SIZE(note_handlers) || !note_handlers[record->kind].apply)
		return 0;
	if (record->size < note_handlers[record->kind].min_size)
		return record_malformed(record);
	return note_handlers[record->kind].apply(state, record);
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
		struct sbmon_event event = { .kind = SBMON_RECORD, .record = record->header };

		state_emit(state, &event);
	}
	if (record->kind)
		error = apply_note(state, record);
	else if (type < ARRAY_SIZE(record_handlers) && record_handlers[type])
		error = record_handlers[type](state, record);

	error = error ?: state->error;
	state->error = 0;
	return error;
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
