/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a dump that is a valid perf.data file after each call. Any of them may block. */
#ifndef CORE_PERFDATA_WRITER_H
#define CORE_PERFDATA_WRITER_H

#include "trailer.h"

struct writer;

/* @path and @evsels must outlive the writer. @reader is a user who may read the file too, or 0. */
int writer_open(struct writer **result, const char *path, const struct evsels *evsels,
		bool compress, uint32_t reader);

/* Puts the file at its path. Without this, it is removed when the writer is closed. */
int writer_publish(struct writer *writer);

/* Writes whole records, at most DUMP_BUFFER_SIZE bytes of them, and may overwrite @records. */
int writer_add(struct writer *writer, void *records, size_t size);

/* Completes the file, unless a write has failed, and frees the writer. */
int writer_close(struct writer *writer);

#endif
