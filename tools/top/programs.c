// SPDX-License-Identifier: GPL-2.0-only
/* The table of BPF programs. */
#include <stdio.h>
#include <string.h>

#include "model.h"
#include "output/text.h"

enum {
	ID,
	NAME,
	TYPE,
	TAG,
	OWNER,
	ATTACHED,
	LOADER_COMM,
	LOADER_PID,
	LOADER_CGROUP,
	AGE,
	BYTES,
	MAP_BYTES,
	RATE,
	MEAN,
	CPU,
	RUNS,
	RUN_NS,
	TOTAL_RUNS,
	TOTAL_RUN_NS,
	TREND,
	HOLDERS,
	ATTACHMENTS,
	COLUMNS
};

static const struct column columns[COLUMNS] = {
	[ID] = { "ID", "Id", "id", COLUMN_ID, 2 },
	[NAME] = { "NAME", "Name", "name", COLUMN_TEXT, 7 },
	[TYPE] = { "TYPE", "Type", "type", COLUMN_TEXT, 3 },
	[TAG] = { NULL, "Tag", "tag", COLUMN_TEXT, 0 },
	[OWNER] = { "OWNER", NULL, NULL, COLUMN_TEXT, 4 },
	[ATTACHED] = { "ATTACHED", NULL, NULL, COLUMN_TEXT, 4 },
	[LOADER_COMM] = { NULL, "Loader", "comm", COLUMN_TEXT, 0 },
	[LOADER_PID] = { NULL, "Loader's pid", "pid", COLUMN_ID, 0 },
	[LOADER_CGROUP] = { NULL, "Loader's cgroup", "cgroup", COLUMN_TEXT, 0 },
	[AGE] = { "AGE", "Age", "age_ns", COLUMN_AGE, 4 },
	[BYTES] = { NULL, "Own memory", "bytes", COLUMN_BYTES, 0 },
	[MAP_BYTES] = { "MAPS", "Map memory", "map_bytes", COLUMN_BYTES, 4 },
	[RATE] = { "RUN/S", "Runs a second", "runs_per_second", COLUMN_RATE, 5 },
	[MEAN] = { "MEAN", "Mean run time", "mean_ns", COLUMN_NS, 5 },
	[CPU] = { "CPU%", "Percent of a CPU", "cpu_percent", COLUMN_PERCENT, 4 },
	[RUNS] = { NULL, NULL, "runs", COLUMN_COUNT, 0 },
	[RUN_NS] = { NULL, NULL, "run_ns", COLUMN_NS, 0 },
	[TOTAL_RUNS] = { NULL, "Runs in all", "total_runs", COLUMN_COUNT, 0 },
	[TOTAL_RUN_NS] = { NULL, "Run time in all", "total_run_ns", COLUMN_NS, 0 },
	[TREND] = { "TREND", "Trend", NULL, COLUMN_TREND, 5 },
	[HOLDERS] = { NULL, "Held by", "holders", COLUMN_HOLDERS, 0 },
	[ATTACHMENTS] = { NULL, "Attached to", "attachments", COLUMN_ATTACHMENTS, 0 },
};
_Static_assert(COLUMNS <= MAX_COLUMNS, "too many columns");

const struct layout programs_layout = { "programs", "No BPF program is loaded.",
					columns,    COLUMNS,
					CPU,	    false };

const char *tag_text(struct frame *frame, const uint8_t *tag)
{
	char text[2 * SBMON_TAG_SIZE + 1];

	format_tag(text, tag);
	return frame_keep(frame, text);
}

static const struct holders *keep_holders(struct frame *frame, const struct sbmon_prog_usage *usage)
{
	size_t size = sizeof(struct holders) + usage->nr_holders * sizeof(struct sbmon_holder);
	struct holders *holders = obstack_alloc(&frame->memory, (int)size);

	holders->count = usage->nr_holders;
	for (uint32_t i = 0; i < holders->count; i++)
		holders->all[i] = *usage->holders[i];
	return holders;
}

static const struct attachments *keep_attachments(struct frame *frame,
						  const struct sbmon_prog_usage *usage)
{
	size_t size = usage->nr_attachments * sizeof(struct sbmon_attachment);
	struct attachments *attachments =
		obstack_alloc(&frame->memory, (int)(sizeof(*attachments) + size));

	attachments->count = usage->nr_attachments;
	for (uint32_t i = 0; i < attachments->count; i++) {
		attachments->all[i].kind = frame_keep(frame, usage->attachments[i]->kind);
		attachments->all[i].target = frame_keep(frame, usage->attachments[i]->target);
	}
	return attachments;
}

/* Who holds it now says more than who loaded it, who may be long gone. */
static const char *owner(struct frame *frame, const struct sbmon_prog_usage *usage)
{
	const struct sbmon_holder *first = usage->nr_holders ? usage->holders[0] : NULL;

	if (first)
		return frame_process(frame, first->comm, first->pid, usage->nr_holders - 1);
	return frame_process(frame, usage->prog->comm, usage->prog->pid, 0);
}

/* The program's type stands beside this, so the kind of attachment can be spared. */
static const char *attached(struct frame *frame, const struct attachments *attachments)
{
	const struct sbmon_attachment *first = attachments->all;
	const char *place;

	if (!attachments->count)
		return NULL;
	place = *first->target ? first->target : first->kind;
	if (attachments->count == 1)
		return place;
	obstack_printf(&frame->memory, "%s +%u%c", place, attachments->count - 1, '\0');
	return obstack_finish(&frame->memory);
}

static void describe(struct frame *frame, union cell *cells, const struct sbmon_prog_usage *usage,
		     uint64_t now)
{
	const struct sbmon_prog *prog = usage->prog;
	uint64_t age = now - (uint64_t)prog->load_ns;

	cells[ID].number = prog->id;
	cells[NAME].text = frame_keep(frame, prog->name);
	cells[TYPE].text = frame_keep(frame, prog->type);
	cells[TAG].text = tag_text(frame, prog->tag);
	cells[LOADER_COMM].text = *prog->comm ? frame_keep(frame, prog->comm) : NULL;
	cells[LOADER_PID].number = prog->pid ? (uint64_t)prog->pid : UNKNOWN;
	cells[LOADER_CGROUP].text = frame_keep(frame, prog->cgroup);
	cells[AGE].number = prog->load_ns && (int64_t)age >= 0 ? age : UNKNOWN;
	cells[HOLDERS].holders = keep_holders(frame, usage);
	cells[ATTACHMENTS].attachments = keep_attachments(frame, usage);
	cells[OWNER].text = owner(frame, usage);
	cells[ATTACHED].text = attached(frame, cells[ATTACHMENTS].attachments);
}

static void measure(union cell *cells, const struct sbmon_prog_usage *usage, uint64_t interval_ns)
{
	cells[BYTES].number = usage->bytes;
	cells[MAP_BYTES].number = usage->map_bytes;
	cells[RATE].real = per_second(usage->runs, interval_ns);
	cells[MEAN].number = usage->runs ? usage->run_ns / usage->runs : UNKNOWN;
	cells[CPU].real = percent_of(usage->run_ns, interval_ns);
	cells[RUNS].number = usage->runs;
	cells[RUN_NS].number = usage->run_ns;
	cells[TOTAL_RUNS].number = usage->total_runs;
	cells[TOTAL_RUN_NS].number = usage->total_run_ns;
}

void programs_fill(struct model *model, const struct sbmon_event *event)
{
	const struct sbmon_bpf_usage *all = event->bpf_usage;
	struct trends *trends = &model->trends[TAB_PROGRAMS];
	struct frame *frame = model->frame;
	struct summary *summary = &frame->summary;

	summary->interval_ns = all->interval_ns;
	summary->map_bytes = all->map_bytes;
	summary->own_run_ns = all->own_run_ns;
	summary->runs = summary->run_ns = 0;

	frame_reserve(frame, TAB_PROGRAMS, all->nr_progs);
	for (uint32_t i = 0; i < all->nr_progs; i++) {
		const struct sbmon_prog_usage *usage = all->progs[i];
		union cell *cells = frame_add(frame, TAB_PROGRAMS, usage->prog->id);

		describe(frame, cells, usage, event->time_ns);
		measure(cells, usage, all->interval_ns);
		cells[TREND].trend = trends_add(trends, frame, usage->prog->id, cells[CPU].real);
		summary->runs += usage->runs;
		summary->run_ns += usage->run_ns;
	}
	trends_sweep(trends);
}
