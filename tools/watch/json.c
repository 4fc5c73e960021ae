// SPDX-License-Identifier: GPL-2.0-only
#include <sys/wait.h>

#include "output/text.h"
#include "view.h"

static inline void known_number(struct json *json, const char *key, bool known, uint64_t value)
{
	if (known)
		json_number(json, key, value);
	else
		json_null(json, key);
}

static inline void process_number(struct json *json, const char *key, int32_t number)
{
	known_number(json, key, number > 0, number);
}

static inline void known_name(struct json *json, const char *key, const char *name)
{
	json_string(json, key, name && *name ? name : NULL);
}

static void print_details(struct json *json, const struct sbmon_prog *prog)
{
	json_string(json, "type", prog->type);
	known_number(json, "xlated_size", prog->type, prog->xlated_size);
	if (prog->type) {
		json_open(json, "maps", '[');
		for (uint32_t i = 0; i < prog->nr_maps; i++)
			json_number(json, NULL, prog->map_ids[i]);
		json_close(json, ']');
	} else {
		json_null(json, "maps");
	}

	json_open(json, "jit", '[');
	for (uint32_t i = 0; i < prog->nr_ranges; i++) {
		json_open(json, NULL, '{');
		/* In a string, as many readers of JSON keep only 53 bits of a number. */
		if (prog->ranges[i].address) {
			json_key(json, "address");
			out_printf(json->out, "\"%#llx\"",
				   (unsigned long long)prog->ranges[i].address);
		} else {
			json_null(json, "address");
		}
		json_number(json, "size", prog->ranges[i].size);
		json_close(json, '}');
	}
	json_close(json, ']');
}

static void print_prog(struct json *json, const struct sbmon_event *event)
{
	const struct sbmon_prog *prog = event->prog;
	char tag[2 * SBMON_TAG_SIZE + 1];

	format_tag(tag, prog->tag);
	json_number(json, "id", prog->id);
	json_string(json, "name", prog->name);
	json_string(json, "tag", tag);
	if (event->kind == SBMON_BPF_LOAD)
		print_details(json, prog);
	else
		known_number(json, "lifetime_ns", has_lifetime(event),
			     event->time_ns - prog->load_ns);
	process_number(json, "pid", prog->pid);
	known_name(json, "comm", prog->comm);
	json_string(json, "cgroup", prog->cgroup);
}

static void print_exec(struct json *json, const struct sbmon_event *event)
{
	const struct sbmon_exec *exec = event->exec;

	json_string(json, "path", exec->path);
	if (exec->old_tid != event->task->pid)
		json_number(json, "old_tid", exec->old_tid);
	if (!exec->args)
		return;
	json_open(json, "argv", '[');
	for (const char *arg = exec->args; arg < exec->args + exec->args_size;
	     arg += strlen(arg) + 1)
		json_string(json, NULL, arg);
	json_close(json, ']');
	if (exec->args_cut)
		json_bool(json, "argv_cut", true);
}

static void print_exit(struct json *json, const struct sbmon_exit *exit)
{
	json_bool(json, "last", exit->last);
	if (!exit->last)
		return;
	if (exit->status >= 0 && WIFSIGNALED(exit->status))
		json_number(json, "signal", WTERMSIG(exit->status));
	else
		known_number(json, "status", exit->status >= 0, WEXITSTATUS(exit->status));
}

static void print_task(struct json *json, const struct sbmon_event *event)
{
	const struct sbmon_task *task = event->task;

	json_number(json, "pid", task->pid);
	json_number(json, "tid", task->tid);
	if (event->kind == SBMON_FORK) {
		process_number(json, "ppid", task->ppid);
		process_number(json, "ptid", task->ptid);
	}
	known_name(json, "comm", task->comm);

	if (event->kind == SBMON_EXEC)
		print_exec(json, event);
	else if (event->kind == SBMON_EXIT)
		print_exit(json, event->exit);
	else if (event->kind == SBMON_COMM)
		known_name(json, "old_comm", event->old_comm);
}

static void print(struct view *view, const struct sbmon_event *event)
{
	struct json *json = &view->json;

	json_open(json, NULL, '{');
	json_key(json, "event");
	out_char(json->out, '"');
	out_string(json->out, view_event_name(event->kind));
	out_char(json->out, '"');
	json_number(json, "time_ns", event->time_ns);

	if (event->prog)
		print_prog(json, event);
	if (event->task)
		print_task(json, event);
	if (event->cgroup) {
		json_number(json, "id", event->cgroup->id);
		known_name(json, "path", event->cgroup->path);
	}
	if (event->kind == SBMON_LOST) {
		json_number(json, "count", event->lost->count);
		json_string(json, "cause", loss_name(event->lost->cause));
	}
	if (event->flags & SBMON_SCANNED)
		json_bool(json, is_end(event) ? "missed" : "existing", true);
	json_close(json, '}');
	json_end_line(json);
}

const struct format json_format = { .print = print };
