/* SPDX-License-Identifier: GPL-2.0-only */
/* Buffered output. At a million lines a second, stdio would cost more than all the rest. */
#ifndef TOOLS_OUTPUT_OUT_H
#define TOOLS_OUTPUT_OUT_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "create.h"

#define OUT_SIZE 65536

struct out {
	int fd;
	const char *name; /* for messages */
	bool terminal;
	bool colour;   /* a terminal that has it, and no NO_COLOR */
	int error;     /* of the first failed write; later output is dropped */
	bool is_named; /* we have opened it by its path */
	bool has_old_text;
	int replace_error;
	pthread_mutex_t replacing;
	struct spool *spool; /* or NULL */
	size_t used;
	char buffer[OUT_SIZE];
};

/* Opens @path, or uses @fallback_fd if that is NULL. Complains and returns NULL on failure. */
struct out *out_open(const char *path, int fallback_fd, unsigned int flags);

/*
 * A file keeps its old text until the first write or this call, from any thread,
 * so a run that fails to start costs no earlier result. The next write, or the
 * close, complains of a failure.
 */
int out_replace(struct out *out);

/* From now on, a pipe or terminal that blocks does not hold up a flush. Complains on failure. */
bool out_spool(struct out *out);

/* As OUTPUT_PRIVATE does. */
void out_make_private(struct out *out);

/* Returns 0, -EPIPE for a closed pipe, or -ECANCELED once it has complained of a failure. */
int out_flush(struct out *out);

/* Whether any output has gone to a terminal. */
bool out_is_on_terminal(void);

/* Flushes and frees. */
int out_close(struct out *out);

void out_overflow(struct out *out, const void *bytes, size_t size);

static inline void out_bytes(struct out *out, const void *bytes, size_t size)
{
	if (size > OUT_SIZE - out->used) {
		out_overflow(out, bytes, size);
		return;
	}
	memcpy(out->buffer + out->used, bytes, size);
	out->used += size;
}

static inline void out_string(struct out *out, const char *string)
{
	out_bytes(out, string, strlen(string));
}

static inline void out_char(struct out *out, char c)
{
	out_bytes(out, &c, 1);
}

#define PLAIN "\033[0m"

/* Writes a terminal's escape sequence, if the output has colour. */
static inline void out_paint(struct out *out, const char *sequence)
{
	if (out->colour)
		out_string(out, sequence);
}

void out_spaces(struct out *out, int count);
void out_number(struct out *out, uint64_t number);
/* Fills up on the left to @width, which is at most 20. */
void out_padded(struct out *out, uint64_t number, int width, char fill);
void out_printf(struct out *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
