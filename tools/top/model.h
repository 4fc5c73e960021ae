/* SPDX-License-Identifier: GPL-2.0-only */
/* The callbacks, which make a frame of each interval. */
#ifndef TOOLS_TOP_MODEL_H
#define TOOLS_TOP_MODEL_H

#include "frame.h"
#include "trends.h"

#define LOADS_KEPT 1000

struct load {
	bool is_unload;
	uint64_t time_ns, clock_ms, lifetime_ns;
	uint32_t id;
	int32_t pid;
	char comm[SBMON_COMM_SIZE];
	uint8_t tag[SBMON_TAG_SIZE];
	char *name, *type, *cgroup;
};

struct loads {
	struct load ring[LOADS_KEPT];
	uint64_t count; /* ever */
};

struct model {
	/* Takes the frame, on the sideband thread. Its result is the callback's. */
	int (*publish)(struct frame *frame, void *context);
	void *context;
	/* For a screen: a first frame comes at once, and each has the earlier loads too. */
	bool interactive;

	struct sbmon *mon;
	struct frame *frame;   /* in the making */
	unsigned int readings; /* that it holds */
	struct trends trends[TABS];
	struct loads loads;
	uint64_t lost;
};

/* Asks a live handle for what the tabs in @tabs, a bit for each, need. */
int model_request(struct sbmon *mon, unsigned int tabs);
int model_subscribe(struct model *model, struct sbmon *mon);
void model_release(struct model *model);

void programs_fill(struct model *model, const struct sbmon_event *event);
void counts_fill(struct model *model, const struct sbmon_counts *counts);

/* What counts_fill() expects, in this order. */
#define COUNTED_EVENTS "cpu-clock,context-switches,page-faults"
#define COUNTS_TITLE "sbmon top"

int loads_add(struct loads *loads, const struct sbmon_event *event);
/* With the newest @count, as far as they are kept. */
void loads_fill(const struct loads *loads, struct frame *frame, uint64_t count);
void loads_release(struct loads *loads);

const char *tag_text(struct frame *frame, const uint8_t *tag);

#endif
