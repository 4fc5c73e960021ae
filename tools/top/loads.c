// SPDX-License-Identifier: GPL-2.0-only
/* The table of recent loads and unloads. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

enum {
	CLOCK,
	TIME_NS,
	EVENT,
	ID,
	NAME,
	TYPE,
	TAG,
	LOADER,
	COMM,
	PID,
	CGROUP,
	LIFETIME,
	COLUMNS
};

static const struct column columns[COLUMNS] = {
	[CLOCK] = { "TIME", "Time", NULL, COLUMN_CLOCK, 12 },
	[TIME_NS] = { NULL, NULL, "time_ns", COLUMN_NS, 0 },
	[EVENT] = { "EVENT", "Event", "event", COLUMN_TEXT, 9 },
	[ID] = { "ID", "Id", "id", COLUMN_ID, 2 },
	[NAME] = { "NAME", "Name", "name", COLUMN_TEXT, 6 },
	[TYPE] = { "TYPE", "Type", "type", COLUMN_TEXT, 3 },
	[TAG] = { NULL, "Tag", "tag", COLUMN_TEXT, 0 },
	[LOADER] = { "LOADER", NULL, NULL, COLUMN_TEXT, 5 },
	[COMM] = { NULL, "Loader", "comm", COLUMN_TEXT, 0 },
	[PID] = { NULL, "Loader's pid", "pid", COLUMN_ID, 0 },
	[CGROUP] = { NULL, "Loader's cgroup", "cgroup", COLUMN_TEXT, 0 },
	[LIFETIME] = { "LIVED", "Lifetime", "lifetime_ns", COLUMN_NS, 5 },
};

const struct layout loads_layout = { "loads", "No program has been loaded or unloaded.",
				     columns, COLUMNS,
				     CLOCK,   false };

static void forget(struct load *load)
{
	free(load->name);
	free(load->type);
	free(load->cgroup);
}

static bool copy(char **to, const char *from)
{
	*to = from ? strdup(from) : NULL;
	return *to || !from;
}

int loads_add(struct loads *loads, const struct sbmon_event *event)
{
	struct load *load = &loads->ring[loads->count++ % LOADS_KEPT];
	const struct sbmon_prog *prog = event->prog;
	bool is_unload = event->kind == SBMON_BPF_UNLOAD;

	forget(load);
	*load = (struct load){ .is_unload = is_unload,
			       .time_ns = event->time_ns,
			       .clock_ms = clock_of(event),
			       .lifetime_ns = UNKNOWN,
			       .id = prog->id,
			       .pid = prog->pid };
	if (is_unload && prog->load_ns)
		load->lifetime_ns = event->time_ns - (uint64_t)prog->load_ns;
	memcpy(load->comm, prog->comm, sizeof(load->comm));
	memcpy(load->tag, prog->tag, sizeof(load->tag));
	if (copy(&load->name, prog->name) && copy(&load->type, prog->type) &&
	    copy(&load->cgroup, prog->cgroup))
		return 0;
	return -ENOMEM;
}

static void describe(struct frame *frame, union cell *cells, const struct load *load)
{
	cells[CLOCK].number = load->clock_ms;
	cells[TIME_NS].number = load->time_ns;
	cells[EVENT].text = load->is_unload ? "unload" : "load";
	cells[ID].number = load->id;
	cells[NAME].text = frame_keep(frame, load->name);
	cells[TYPE].text = frame_keep(frame, load->type);
	cells[TAG].text = tag_text(frame, load->tag);
	cells[LOADER].text = frame_process(frame, load->comm, load->pid, 0);
	cells[COMM].text = *load->comm ? frame_keep(frame, load->comm) : NULL;
	cells[PID].number = load->pid ? (uint64_t)load->pid : UNKNOWN;
	cells[CGROUP].text = frame_keep(frame, load->cgroup);
	cells[LIFETIME].number = load->lifetime_ns;
}

void loads_fill(const struct loads *loads, struct frame *frame, uint64_t count)
{
	if (count > LOADS_KEPT)
		count = LOADS_KEPT;
	frame_reserve(frame, TAB_LOADS, count);
	for (uint64_t i = loads->count - count; i < loads->count; i++)
		describe(frame, frame_add(frame, TAB_LOADS, i), &loads->ring[i % LOADS_KEPT]);
}

void loads_release(struct loads *loads)
{
	for (size_t i = 0; i < LOADS_KEPT; i++)
		forget(&loads->ring[i]);
}
