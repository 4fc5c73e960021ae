/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A frame is all that one interval shows, copied out of the events. Its tables
 * describe their own columns, so sorting, filtering and output are written once.
 */
#ifndef TOOLS_TOP_FRAME_H
#define TOOLS_TOP_FRAME_H

#include <obstack.h>
#include <sbmon/usage.h>

enum tab {
	TAB_PROGRAMS,
	TAB_CGROUPS,
	TAB_PROCESSES,
	TAB_LOADS,
	TABS
};

enum column_type {
	COLUMN_TEXT,
	/* These are numbers. */
	COLUMN_ID,
	COLUMN_COUNT,
	COLUMN_BYTES,
	COLUMN_NS,
	COLUMN_AGE,   /* in nanoseconds too */
	COLUMN_CLOCK, /* milliseconds since midnight */
	COLUMN_FLAG,
	/* These are real numbers. */
	COLUMN_RATE,
	COLUMN_PERCENT,

	COLUMN_TREND,
	COLUMN_HOLDERS,
	COLUMN_ATTACHMENTS,
};

struct column {
	const char *title; /* in a list; NULL leaves it out, as for the next two */
	const char *label; /* in the details */
	const char *key;   /* in JSON */
	enum column_type type;
	int width; /* the least; for text, its share when room is short */
};

#define MAX_COLUMNS 24
#define TREND_LENGTH 32
#define UNKNOWN UINT64_MAX

struct holders {
	uint32_t count;
	struct sbmon_holder all[];
};

struct attachments {
	uint32_t count;
	struct sbmon_attachment all[];
};

/* What is unknown is UNKNOWN, NAN or NULL. */
union cell {
	uint64_t number;
	double real;
	const char *text;   /* any bytes */
	const float *trend; /* the newest is last; NULL if all are zero */
	const struct holders *holders;
	const struct attachments *attachments;
};

struct row {
	uint64_t key; /* the same in the next frame */
	union cell cells[];
};

struct layout {
	const char *name;
	const char *when_empty;
	const struct column *columns;
	int nr_columns;
	int sort;  /* the column to start with */
	bool tree; /* the first column has paths */
};

extern const struct layout programs_layout, cgroups_layout, processes_layout, loads_layout;
extern const struct layout *const layouts[TABS];

struct table {
	const struct row **rows;
	size_t count;
};

struct summary {
	uint64_t time_ns, interval_ns;
	uint64_t clock_ms; /* since midnight */
	uint64_t runs, run_ns, own_run_ns, map_bytes;
	uint64_t loads, unloads; /* in the interval */
	uint64_t lost;		 /* since the start */
};

struct frame {
	struct obstack memory; /* which ends the process if it runs out */
	struct summary summary;
	struct table tables[TABS];
};

struct frame *frame_new(void);
void frame_free(struct frame *frame);

/* Empties a table, and makes room for @count rows. */
void frame_reserve(struct frame *frame, enum tab tab, size_t count);
/* The cells of a new row, which the caller must all set. */
union cell *frame_add(struct frame *frame, enum tab tab, uint64_t key);

/* A copy that lasts as long as the frame. @text may be NULL. */
const char *frame_keep(struct frame *frame, const char *text);
/* "comm[pid]", and how many others there are; NULL if the process is unknown. */
const char *frame_process(struct frame *frame, const char *comm, int32_t pid, uint32_t others);

double per_second(uint64_t count, uint64_t interval_ns);
double percent_of(uint64_t ns, uint64_t interval_ns);
uint64_t clock_of(const struct sbmon_event *event);

#endif
