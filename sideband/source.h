/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a handle's records come from: the kernel, or a file. */
#ifndef SIDEBAND_SOURCE_H
#define SIDEBAND_SOURCE_H

#include <sbmon/sbmon.h>

struct source;

struct source_ops {
	/* In the thread that calls sbmon_start(). */
	int (*prepare)(struct source *source);

	/* In the sideband thread. From open on, the source feeds the state from the loop. */
	int (*open)(struct source *source);
	int (*subscribed)(struct source *source); /* optional */
	int (*flush)(struct source *source);	  /* optional */
	int (*tick)(struct source *source);	  /* optional */
	/* Delivers what is left, if open succeeded, and lets go of the system. */
	int (*close)(struct source *source);

	void (*free)(struct source *source);
};

struct source {
	const struct source_ops *ops;
	struct sbmon *mon;
	struct sbmon_stats stats;
};

int live_source_new(struct sbmon *mon, struct source **source);
int file_source_new(struct sbmon *mon, const char *path, struct source **source);

struct source *handle_source(const struct sbmon *mon);

/* For open: the failure of one of the library's own callbacks so far, or 0. */
int handle_open_error(const struct sbmon *mon);

#endif
