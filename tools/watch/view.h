/* SPDX-License-Identifier: GPL-2.0-only */
/* The watch view: a line for each event, from a live run or from a dump. */
#ifndef TOOLS_WATCH_VIEW_H
#define TOOLS_WATCH_VIEW_H

#include <argp.h>
#include <sbmon/sbmon.h>

#include "output/json.h"

#define VIEW_ALL (SBMON_BPF_EVENTS | SBMON_TASK_EVENTS | SBMON_CGROUP_EVENTS)

struct view;

struct format {
	void (*print)(struct view *view, const struct sbmon_event *event);
};

extern const struct format text_format, json_format;

/* It starts as zeros. */
struct view {
	/* From the options. */
	uint32_t shown; /* kinds, and SBMON_SCANNED for existing tasks and cgroups; 0 if unchosen */
	const struct format *format;
	const char *path;
	bool quiet;
	bool has_args; /* the output may hold secrets */

	struct out *out;
	struct json json;
	/* The text format's last time of day, as it changes only once in many lines. */
	int64_t second;
	char clock[sizeof("HH:MM:SS.")];

	uint64_t seen[32]; /* by the number of the kind's bit */
	uint64_t existing, lost, began_ns, ended_ns;
	bool overflowed, warned;
};

/* A child parser, whose input is a struct view. */
extern const struct argp view_argp;

/* Opens the output and subscribes. Returns an exit status, having complained. */
int view_open(struct view *view, struct sbmon *mon, uint32_t wanted);
void view_summarize(const struct view *view);
/* Returns @status, or a failure if the output could not be written. */
int view_close(struct view *view, int status);

const char *view_event_name(enum sbmon_kind kind);

static inline bool is_end(const struct sbmon_event *event)
{
	return event->kind & (SBMON_BPF_UNLOAD | SBMON_EXIT | SBMON_CGROUP_REMOVE);
}

/* Unknown unless both its load and its unload have a time. */
static inline bool has_lifetime(const struct sbmon_event *unload)
{
	return unload->prog->load_ns && !(unload->flags & SBMON_SCANNED);
}

#endif
