/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TOOLS_STAT_OPTIONS_H
#define TOOLS_STAT_OPTIONS_H

#include <sbmon/count.h>

#include "run.h"

#define TITLE_SIZE 4096

struct stat_options {
	struct run_options run;
	struct sbmon_count_opts count;
	char title[TITLE_SIZE];
	uint64_t repeat; /* 0 is until interrupted */
	uint64_t interval_count;
	unsigned int detail;
	bool timeout, summary, unscaled;

	const char *separator; /* NULL unless it is CSV */
	bool json;
	const char *path;
	bool append;
	int fd;
};

/* Exits on a usage error. */
void stat_parse_options(struct stat_options *options, int argc, char **argv);

#endif
