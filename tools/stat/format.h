/* SPDX-License-Identifier: GPL-2.0-only */
/* A aggregate becomes lines, one for each row and event, and a format prints them. */
#ifndef TOOLS_STAT_FORMAT_H
#define TOOLS_STAT_FORMAT_H

#include "aggregate.h"
#include "output/json.h"

#define NSEC_PER_SEC 1000000000ULL

/* A figure that is derived from the count, such as a rate. */
struct metric {
	const char *unit; /* NULL if there is none */
	double value;
	int decimals;
	bool percent;
};

/* One cell of an aggregate. */
struct place {
	const struct aggregate *aggregate;
	const struct aggregate_row *row;
	const struct sbmon_counter *counter;
};

struct metric metric_of(const struct place *at, double value);

struct line {
	const struct sbmon_counter *counter;
	const char *time;	   /* of the interval's end; NULL in the totals */
	int cpu;		   /* -1 if none */
	const char *task, *cgroup; /* NULL if none */
	const char *absence;	   /* "<not counted>" or "<not supported>"; NULL with a value */
	double value;
	int decimals;
	bool repeated;
	double noise; /* the standard error, in percent of the value */
	uint64_t running_ns;
	double running; /* in percent of the enabled time */
	struct metric metric;
};

struct printer {
	const struct stat_format *format;
	struct out *out;
	struct json json;
	const char *separator;
	uint64_t intervals; /* printed so far */
	int cgroup_width;   /* of the aggregate in hand */
};

struct stat_format {
	bool dated; /* a file starts with the time of the run */
	/* Optional, around the lines. */
	void (*head)(struct printer *printer, const struct aggregate *aggregate, bool interval);
	void (*foot)(struct printer *printer, const struct aggregate *aggregate, bool interval);
	void (*line)(struct printer *printer, const struct line *line);
};

extern const struct stat_format stat_table, stat_csv, stat_json;

/* Prints the totals, or the interval that ends at *@time_ns. It reorders the rows of tasks. */
void print_aggregate(struct printer *printer, struct aggregate *aggregate, const uint64_t *time_ns);

/* Without the slash that starts its path, as people write it. */
static inline const char *cgroup_label(const struct sbmon_row *row)
{
	return row->name + (row->name[0] == '/' && row->name[1]);
}

#endif
