// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "command.h"
#include "output/text.h"
#include "view.h"

enum {
	KEY_BPF = 0x2000,
	KEY_TASKS,
	KEY_CGROUPS,
	KEY_EXISTING
};

#define BIT_NUMBER(kind) __builtin_ctz(kind)

static const struct {
	const char *name, *noun;
} kinds[32] = {
	[BIT_NUMBER(SBMON_BPF_LOAD)] = { "bpf_load", "BPF load" },
	[BIT_NUMBER(SBMON_BPF_UNLOAD)] = { "bpf_unload", "BPF unload" },
	[BIT_NUMBER(SBMON_FORK)] = { "fork", "fork" },
	[BIT_NUMBER(SBMON_EXEC)] = { "exec", "exec" },
	[BIT_NUMBER(SBMON_COMM)] = { "comm", "rename" },
	[BIT_NUMBER(SBMON_EXIT)] = { "exit", "exit" },
	[BIT_NUMBER(SBMON_CGROUP_CREATE)] = { "cgroup_create", "cgroup creation" },
	[BIT_NUMBER(SBMON_CGROUP_REMOVE)] = { "cgroup_remove", "cgroup removal" },
	[BIT_NUMBER(SBMON_CGROUP_MOVE)] = { "cgroup_move", "cgroup move" },
	[BIT_NUMBER(SBMON_LOST)] = { "lost", NULL },
};

const char *view_event_name(enum sbmon_kind kind)
{
	return kinds[BIT_NUMBER(kind)].name;
}

static error_t parse(int key, char *value, struct argp_state *state)
{
	struct view *view = state->input;

	switch (key) {
	case KEY_BPF:
		view->shown |= SBMON_BPF_EVENTS;
		break;
	case KEY_TASKS:
		view->shown |= SBMON_TASK_EVENTS;
		break;
	case KEY_CGROUPS:
		view->shown |= SBMON_CGROUP_EVENTS;
		break;
	case KEY_EXISTING:
		view->shown |= SBMON_SCANNED;
		break;
	case 'j':
		view->format = &json_format;
		break;
	case 'o':
		view->path = value;
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

const struct argp view_argp = {
	.parser = parse,
	.options =
		(const struct argp_option[]){
			{ "bpf-events", KEY_BPF, NULL, 0,
			  "BPF programs: those present, loads and unloads", 0 },
			{ "tasks", KEY_TASKS, NULL, 0, "Forks, execs, renames and exits", 0 },
			{ "cgroups", KEY_CGROUPS, NULL, 0,
			  "Cgroup creations and removals, and task moves", 0 },
			{ "existing", KEY_EXISTING, NULL, 0,
			  "Also list the tasks and cgroups that are there at the start", 0 },
			{ "json", 'j', NULL, 0, "Print a JSON object for each line", 0 },
			{ "output", 'o', "FILE", 0, "Print to FILE", 0 },
			{},
		},
};

static void show(struct view *view, const struct sbmon_event *event)
{
	bool scanned = event->flags & SBMON_SCANNED;

	if (event->kind == SBMON_LOST) {
		view->lost += event->lost->count;
		view->overflowed |= event->lost->cause == SBMON_LOSS_RECORDS;
	} else if (!(event->kind & view->shown) ||
		   (scanned && !event->prog && !(view->shown & SBMON_SCANNED))) {
		return;
	}
	view->seen[BIT_NUMBER(event->kind)] += !scanned && event->kind != SBMON_LOST;
	view->existing += scanned && event->kind == SBMON_BPF_LOAD;
	if (!view->quiet)
		view->format->print(view, event);
}

static int on_event(const struct sbmon_event *event, void *context)
{
	struct view *view = context;

	switch (event->kind) {
	case SBMON_BEGIN:
		/* A replay shows what the live run showed, unless it is told otherwise. */
		if (!(view->shown & VIEW_ALL))
			view->shown |=
				event->begin->view & VIEW_ALL ? event->begin->view : VIEW_ALL;
		view->warned =
			event->begin->without_bpf && view->shown & (SBMON_EXIT | SBMON_CGROUP_MOVE);
		if (view->warned)
			complain(
				"warning: exec paths, exit statuses, and cgroup moves and removals are missing: %s",
				event->begin->without_bpf);
		view->began_ns = event->time_ns;
		return 0;
	case SBMON_READY:
		if (event->ready->first && !event->ready->has_progs &&
		    view->shown & SBMON_BPF_LOAD && !view->warned)
			complain(
				"warning: programs from before the start, and all types and maps, are missing: run as root, or with CAP_SYS_ADMIN");
		return 0;
	case SBMON_IDLE:
	case SBMON_END:
		view->ended_ns = event->time_ns;
		return out_flush(view->out);
	default:
		/* Only now does a replay learn that its dump has arguments. */
		if (event->kind == SBMON_EXEC && event->exec->args && !view->has_args) {
			view->has_args = true;
			out_make_private(view->out);
		}
		show(view, event);
		return view->out->error;
	}
}

int view_open(struct view *view, struct sbmon *mon, uint32_t wanted)
{
	int id;

	view->format = view->format ?: &text_format;
	view->second = INT64_MIN;
	view->out = out_open(view->path, STDOUT_FILENO, view->has_args ? OUTPUT_PRIVATE : 0);
	if (!view->out || !json_init(&view->json, view->out))
		return EXIT_FAILURE;
	if (!wanted)
		return EXIT_SUCCESS;
	id = sbmon_subscribe(mon,
			     wanted | SBMON_SCANNED | SBMON_LOST | SBMON_BEGIN | SBMON_READY |
				     SBMON_IDLE | SBMON_END,
			     on_event, view);
	return id < 0 ? complain_sbmon(id) : EXIT_SUCCESS;
}

void view_summarize(const struct view *view)
{
	struct out *out = view->out->error ? NULL : out_open(NULL, STDERR_FILENO, 0);

	if (!out)
		return;
	out_string(out, "sbmon: ");
	out_duration(out, view->ended_ns - view->began_ns);
	out_string(out, ": ");
	if (view->existing)
		out_printf(out, "%" PRIu64 " existing program%s, ", view->existing,
			   plural(view->existing));
	for (int bit = 0; bit < 32; bit++)
		if (view->seen[bit] || (1U << bit & view->shown & (SBMON_BPF_LOAD | SBMON_FORK)))
			out_printf(out, "%" PRIu64 " %s%s, ", view->seen[bit], kinds[bit].noun,
				   plural(view->seen[bit]));
	out_printf(out, "%" PRIu64 " lost%s\n", view->lost,
		   view->overflowed ? " (-m enlarges the rings)" : "");
	out_close(out);
}

int view_close(struct view *view, int status)
{
	int error = view->out ? out_close(view->out) : 0;

	json_release(&view->json);
	return error && error != -EPIPE ? EXIT_FAILURE : status;
}
