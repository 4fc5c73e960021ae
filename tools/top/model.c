// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sbmon/count.h>

#include "command.h"
#include "model.h"

#define WANTED (SBMON_BPF_USAGE | SBMON_COUNTS | SBMON_BPF_EVENTS | SBMON_LOST | SBMON_TICK)
/* Of programs and of counters: at the start, at an interval's end, and at the run's. */
#define MAX_READINGS 6

int model_request(struct sbmon *mon, unsigned int tabs)
{
	struct sbmon_usage_opts usage = { .size = sizeof(usage), .flags = SBMON_USAGE_TIES };
	struct sbmon_count_opts count = { .size = sizeof(count),
					  .events = COUNTED_EVENTS,
					  .title = COUNTS_TITLE,
					  .flags = SBMON_COUNT_FORGET };
	int error = tabs & 1 << TAB_PROGRAMS ? sbmon_measure_bpf(mon, &usage) : 0;

	if (tabs & 1 << TAB_CGROUPS)
		count.rows |= SBMON_ROW_CGROUP;
	if (tabs & 1 << TAB_PROCESSES)
		count.rows |= SBMON_ROW_PROCESS;
	return error || !count.rows ? error : sbmon_count(mon, &count);
}

static int publish(struct model *model, const struct sbmon_event *event)
{
	struct frame *frame = model->frame;
	struct summary *summary = &frame->summary;

	summary->time_ns = event->time_ns;
	summary->clock_ms = clock_of(event);
	summary->lost = model->lost;
	loads_fill(&model->loads, frame,
		   model->interactive ? model->loads.count : summary->loads + summary->unloads);
	model->frame = NULL;
	model->readings = 0;
	return model->publish(frame, model->context);
}

static int on_event(const struct sbmon_event *event, void *context)
{
	struct model *model = context;

	model->frame = model->frame ?: frame_new();
	if (!model->frame)
		return -ENOMEM;
	if (event->kind & (SBMON_BPF_USAGE | SBMON_COUNTS) && ++model->readings > MAX_READINGS) {
		complain(
			"the file has readings outside any interval: make one with sbmon top --save");
		return -ECANCELED;
	}

	switch (event->kind) {
	case SBMON_BPF_USAGE:
		programs_fill(model, event);
		return model->interactive && !event->bpf_usage->interval_ns ?
			       publish(model, event) :
			       0;
	case SBMON_COUNTS:
		counts_fill(model, event->counts);
		return 0;
	case SBMON_BPF_LOAD:
		model->frame->summary.loads++;
		return loads_add(&model->loads, event);
	case SBMON_BPF_UNLOAD:
		model->frame->summary.unloads++;
		return loads_add(&model->loads, event);
	case SBMON_LOST:
		model->lost += event->lost->count;
		return 0;
	default:
		return publish(model, event);
	}
}

int model_subscribe(struct model *model, struct sbmon *mon)
{
	int id;

	model->mon = mon;
	id = sbmon_subscribe(mon, WANTED, on_event, model);
	return id < 0 ? id : 0;
}

void model_release(struct model *model)
{
	frame_free(model->frame);
	for (int tab = 0; tab < TABS; tab++)
		trends_release(&model->trends[tab]);
	loads_release(&model->loads);
}
