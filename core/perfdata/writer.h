/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a dump that is a valid perf.data file after each flush. */
#ifndef CORE_PERFDATA_WRITER_H
#define CORE_PERFDATA_WRITER_H

#include "evsels.h"

struct writer;

/* @path and @evsels must outlive the writer. */
int writer_open(struct writer **result, const char *path, const struct evsels *evsels,
		bool compress);
int writer_add(struct writer *writer, const struct perf_event_header *header);
int writer_flush(struct writer *writer);

/* Completes the file, unless a write has failed, and frees the writer. */
int writer_close(struct writer *writer);

#endif
