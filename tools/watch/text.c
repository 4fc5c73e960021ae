// SPDX-License-Identifier: GPL-2.0-only
/* Columns: the time, the event, the process and its name, and then what the event is about. */
#include <inttypes.h>
#include <sys/wait.h>
#include <time.h>

#include "output/text.h"
#include "view.h"

#define NSEC_PER_SEC 1000000000
#define EVENT_WIDTH 13
#define PID_WIDTH 7
#define COMM_WIDTH 15

#define DIM "\033[2m"

static const char *colour_of(const struct sbmon_event *event)
{
	if (event->kind == SBMON_LOST)
		return "\033[1;31m";
	if (event->prog)
		return is_end(event) ? "\033[35m" : "\033[1;35m";
	if (event->cgroup)
		return "\033[36m";
	return event->kind == SBMON_EXEC ? "\033[1;32m" : is_end(event) ? "\033[33m" : "\033[32m";
}

/* The watched machine's time of day, or seconds since its boot if the file does not tell. */
static void print_time(struct view *view, const struct sbmon_event *event)
{
	int64_t second = event->wall_ns / NSEC_PER_SEC + event->utc_offset;
	uint64_t ns = event->wall_ns > 0 ? (uint64_t)event->wall_ns : event->time_ns;

	if (event->wall_ns <= 0) {
		out_padded(view->out, ns / NSEC_PER_SEC, 8, ' ');
		out_char(view->out, '.');
	} else {
		if (second != view->second) {
			time_t time = view->second = second;
			struct tm fields;

			strftime(view->clock, sizeof(view->clock), "%T.", gmtime_r(&time, &fields));
		}
		out_bytes(view->out, view->clock, sizeof(view->clock) - 1);
	}
	out_padded(view->out, ns % NSEC_PER_SEC / 1000, 6, '0');
}

static void print_process(struct out *out, int32_t pid, const char *comm)
{
	if (pid > 0) {
		out_padded(out, pid, PID_WIDTH, ' ');
	} else {
		out_spaces(out, PID_WIDTH - 1);
		out_char(out, '-');
	}
	out_char(out, ' ');
	out_name(out, *comm ? comm : "-", COMM_WIDTH);
	out_char(out, ' ');
}

static void print_load(struct out *out, const struct sbmon_prog *prog)
{
	char tag[2 * SBMON_TAG_SIZE + 1];

	format_tag(tag, prog->tag);
	if (prog->type) {
		out_string(out, "  ");
		out_name(out, prog->type, 0);
	}
	out_string(out, "  tag ");
	out_string(out, tag);
	if (prog->type)
		out_printf(out, "  xlated %" PRIu32 "B", prog->xlated_size);
	if (prog->nr_ranges)
		out_printf(out, "  jit %#" PRIx64 "+%" PRIu32, prog->ranges->address,
			   prog->ranges->size);
	for (uint32_t i = 0; i < prog->nr_maps; i++) {
		out_string(out, i ? "," : "  maps ");
		out_number(out, prog->map_ids[i]);
	}
	if (prog->cgroup) {
		out_string(out, "  cgroup ");
		out_name(out, prog->cgroup, 0);
	}
}

static void print_prog(struct out *out, const struct sbmon_event *event)
{
	const struct sbmon_prog *prog = event->prog;

	out_string(out, "id ");
	out_number(out, prog->id);
	out_char(out, ' ');
	out_name(out, *prog->name ? prog->name : "(unnamed)", 0);
	if (event->kind == SBMON_BPF_LOAD) {
		print_load(out, prog);
	} else if (has_lifetime(event)) {
		out_string(out, "  lived ");
		out_duration(out, event->time_ns - prog->load_ns);
	}
}

static void print_thread(struct out *out, const struct sbmon_task *task)
{
	out_string(out, "thread ");
	out_number(out, task->tid);
}

static void print_fork(struct out *out, const struct sbmon_task *task)
{
	if (task->tid != task->pid) {
		print_thread(out, task);
	} else if (task->ppid > 0) {
		out_string(out, "child of ");
		out_number(out, task->ppid);
	} else {
		out_string(out, "no parent");
	}
}

static void print_exec(struct out *out, const struct sbmon_exec *exec)
{
	const char *end = exec->args ? exec->args + exec->args_size : NULL;

	out_name(out, exec->path ?: "-", 0);
	for (const char *arg = exec->args; arg != end; arg += strlen(arg) + 1) {
		bool quoted = !*arg || strpbrk(arg, " '");

		out_string(out, arg == exec->args ? "  " : " ");
		out_string(out, quoted ? "'" : "");
		out_string(out, text_of(arg, "'", 0));
		out_string(out, quoted ? "'" : "");
	}
	if (exec->args_cut)
		out_string(out, " ...");
}

static void print_exit(struct out *out, const struct sbmon_event *event)
{
	int status = event->exit->status;

	if (!event->exit->last) {
		print_thread(out, event->task);
	} else if (status < 0) {
		out_string(out, "status unknown");
	} else if (WIFSIGNALED(status)) {
		out_printf(out, "signal %d (SIG%s)%s", WTERMSIG(status),
			   sigabbrev_np(WTERMSIG(status)) ?: "RT",
			   WCOREDUMP(status) ? ", core dumped" : "");
	} else {
		out_string(out, "status ");
		out_number(out, WEXITSTATUS(status));
	}
	if (event->task->start_ns && event->exit->last && !(event->flags & SBMON_SCANNED) &&
	    event->task->tid == event->task->pid) {
		out_string(out, "  lived ");
		out_duration(out, event->time_ns - event->task->start_ns);
	}
}

static void print_rename(struct out *out, const struct sbmon_event *event)
{
	if (event->task->tid != event->task->pid) {
		print_thread(out, event->task);
		out_char(out, ' ');
	}
	out_string(out, "was ");
	out_name(out, *event->old_comm ? event->old_comm : "-", 0);
}

static void print_cgroup(struct out *out, const struct sbmon_event *event)
{
	if (event->task && event->task->tid != event->task->pid) {
		print_thread(out, event->task);
		out_char(out, ' ');
	}
	out_string(out, event->task ? "to " : "");
	out_name(out, *event->cgroup->path ? event->cgroup->path : "-", 0);
	out_string(out, "  id ");
	out_number(out, event->cgroup->id);
}

static void print_lost(struct out *out, const struct sbmon_lost *lost)
{
	out_printf(out, "%" PRIu64 " %s", lost->count,
		   lost->cause == SBMON_LOSS_MEMORY ? "records, for want of memory" :
						      loss_name(lost->cause));
}

static void print_subject(struct out *out, const struct sbmon_event *event)
{
	if (event->prog)
		print_prog(out, event);
	else if (event->cgroup)
		print_cgroup(out, event);
	else if (!event->task)
		print_lost(out, event->lost);
	else if (event->kind == SBMON_FORK)
		print_fork(out, event->task);
	else if (event->kind == SBMON_EXEC)
		print_exec(out, event->exec);
	else if (event->kind == SBMON_EXIT)
		print_exit(out, event);
	else
		print_rename(out, event);
}

static void print(struct view *view, const struct sbmon_event *event)
{
	const char *name = view_event_name(event->kind);
	size_t length = strlen(name);
	struct out *out = view->out;

	out_paint(out, DIM);
	print_time(view, event);
	out_paint(out, PLAIN);
	out_char(out, ' ');
	out_paint(out, colour_of(event));
	out_bytes(out, name, length);
	out_paint(out, PLAIN);
	out_spaces(out, EVENT_WIDTH + 1 - (int)length);

	if (event->prog)
		print_process(out, event->prog->pid, event->prog->comm);
	else
		print_process(out, event->task ? event->task->pid : 0,
			      event->task ? event->task->comm : "");
	print_subject(out, event);

	if (event->flags & SBMON_SCANNED) {
		out_paint(out, DIM);
		out_string(out, is_end(event) ? "  (missed)" : "  (existing)");
		out_paint(out, PLAIN);
	}
	out_char(out, '\n');
}

const struct format text_format = { .print = print };
