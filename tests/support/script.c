// SPDX-License-Identifier: GPL-2.0-only
#include "script.h"

#include <stdlib.h>
#include <string.h>

#include "encode.h"

static const char *name_of(enum sbmon_kind kind)
{
	static const char *const names[] = { "load", "unload", "fork",	"exec", "comm",
					     "exit", "mkdir",  "rmdir", "move", "adopt" };

	return names[__builtin_ctz(kind / SBMON_BPF_LOAD)];
}

static int keep(const struct sbmon_event *event, void *context)
{
	FILE *to = ((struct script *)context)->events;

	fprintf(to, "%s%s%s", ftell(to) ? ", " : "", event->flags & SBMON_SCANNED ? "scanned " : "",
		name_of(event->kind));
	if (event->task)
		fprintf(to, " %d/%d", event->task->pid, event->task->tid);
	if (event->cgroup)
		fprintf(to, " %s", event->cgroup->path);
	if (event->prog)
		fprintf(to, " %u %s by %d", event->prog->id, event->prog->name, event->prog->pid);
	if (event->kind == SBMON_EXEC)
		fprintf(to, " %s from %d", event->exec->path ?: "?", event->exec->old_tid);
	if (event->kind == SBMON_EXIT && event->exit->last)
		fprintf(to, " last %d", event->exit->status);
	return 0;
}

static void script_free(void *context)
{
	struct script *script = context;

	state_release(&script->state);
	fclose(script->events);
	free(script->text);
}

struct script *script_new(bool lifecycle, const struct sbmon_target *target)
{
	struct perf_event_attr attr = { .sample_type = LIVE_SAMPLE_TYPE,
					.sample_id_all = 1,
					.mmap = !lifecycle };
	struct script *script = allocate(sizeof(*script));
	struct record_mode mode = { lifecycle ? MODE_LIFECYCLE : 0 };
	struct evsel *evsel;

	script->events = open_memstream(&script->text, &script->size);
	defer(script_free, script);
	assert_ok(dispatch_add(&script->state.dispatch,
			       &(struct consumer){ .mask = SBMON_BPF_EVENTS | SBMON_TASK_EVENTS |
							   SBMON_CGROUP_EVENTS | SBMON_ADOPT |
							   SBMON_SCANNED,
						   .callback = keep,
						   .context = script }));
	script->state.evsels.own = true;
	assert_ok(evsels_add(&script->state.evsels, &attr, sizeof(attr), &evsel));
	if (target)
		assert_ok(target_parse(&script->state.target, target));
	play_sbmon_record(script, RECORD_MODE, &mode, sizeof(mode));
	return script;
}

char *script_events(struct script *script)
{
	char *events;

	fflush(script->events);
	events = format("%.*s", (int)script->size, script->text);
	rewind(script->events);
	return events;
}

static void apply(struct script *script, const void *header)
{
	struct record record;

	assert_ok(record_decode(&script->state.evsels, header, &record));
	assert_ok(state_apply(&script->state, &record));
}

void play_record(struct script *script, uint32_t type, uint16_t misc, const void *body, size_t size,
		 const char *name)
{
	uint64_t words[128];

	script->sample_id.time++;
	apply(script,
	      encode_kernel_record(words, &script->sample_id, type, misc, body, size, name));
}

void play_sbmon_record(struct script *script, uint32_t kind, const void *body, size_t size)
{
	uint64_t words[128];

	script->sample_id.time++;
	apply(script, encode_sbmon_record(words, &script->sample_id, kind, body, size));
}

void play_fork(struct script *script, int32_t ppid, int32_t pid, int32_t tid)
{
	struct body_task body = { .pid = pid, .tid = tid, .ppid = ppid, .ptid = ppid };

	play_record(script, PERF_RECORD_FORK, 0, &body, sizeof(body), NULL);
}

void play_comm(struct script *script, int32_t pid, int32_t tid, const char *comm, bool exec)
{
	struct body_comm body = { .pid = pid, .tid = tid };

	play_record(script, PERF_RECORD_COMM, exec ? PERF_RECORD_MISC_COMM_EXEC : 0, &body,
		    sizeof(body), comm);
}

void play_exit(struct script *script, int32_t pid, int32_t tid)
{
	struct body_task body = { .pid = pid, .tid = tid };

	play_record(script, PERF_RECORD_EXIT, 0, &body, sizeof(body), NULL);
}

void play_exec_record(struct script *script, int32_t pid, const char *path)
{
	script->sample_id.pid = script->sample_id.tid = pid;
	play_sbmon_record(script, RECORD_EXEC, path, strlen(path) + 1);
}

void play_status(struct script *script, int32_t pid, int status)
{
	script->sample_id.pid = script->sample_id.tid = pid;
	play_sbmon_record(script, RECORD_STATUS, &status, sizeof(status));
}

void play_cgroup(struct script *script, uint64_t id, const char *path)
{
	play_record(script, PERF_RECORD_CGROUP, 0, &id, sizeof(id), path);
}

void play_move(struct script *script, int32_t pid, uint64_t id)
{
	struct record_cgroup_move move = {
		.id = id, .pid = pid, .tid = pid, .flags = MOVE_PROCESS
	};

	play_sbmon_record(script, RECORD_CGROUP_MOVE, &move, sizeof(move));
}

void play_prog(struct script *script, uint32_t id, const char *name, bool load)
{
	struct body_ksymbol symbol = { .address = id,
				       .size = 1,
				       .type = PERF_RECORD_KSYMBOL_TYPE_BPF };
	struct body_bpf event = { .type = load ? PERF_BPF_EVENT_PROG_LOAD :
						 PERF_BPF_EVENT_PROG_UNLOAD,
				  .id = id };

	if (name)
		play_record(script, PERF_RECORD_KSYMBOL, 0, &symbol, sizeof(symbol),
			    format("bpf_prog_0000000000000000_%s", name));
	play_record(script, PERF_RECORD_BPF_EVENT, 0, &event, sizeof(event), NULL);
}

void play_scan_begin(struct script *script)
{
	script->sample_id.cpu = CPU_SCANNED;
	play_sbmon_record(script, RECORD_SCAN_BEGIN, "", 0);
}

void play_scan_passed(struct script *script)
{
	script->sample_id.cpu = 0;
}

void play_scan_end(struct script *script)
{
	struct record_scan_end end = {};

	play_sbmon_record(script, RECORD_SCAN_END, &end, sizeof(end));
	play_scan_passed(script);
}

void play_found_task(struct script *script, int32_t ppid, int32_t pid, int32_t tid,
		     const char *comm)
{
	play_fork(script, ppid, pid, tid);
	play_comm(script, pid, tid, comm, false);
}
