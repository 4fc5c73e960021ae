/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes from a thread of its own, so that a reader who pauses does not stop the counting. */
#ifndef TOOLS_OUTPUT_SPOOL_H
#define TOOLS_OUTPUT_SPOOL_H

#include <stddef.h>

struct spool;

/* NULL, with errno, on failure. */
struct spool *spool_new(int fd);

/* Waits only briefly, unless very much is unwritten. Returns 0, or the first write's -errno. */
int spool_add(struct spool *spool, const void *bytes, size_t size);

/* Writes the rest first. Returns as spool_add() does. */
int spool_free(struct spool *spool);

/* The plain way, which blocks. */
int write_fully(int fd, const void *bytes, size_t size);

#endif
