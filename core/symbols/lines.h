/* SPDX-License-Identifier: GPL-2.0-only */
/* Source lines and inlined functions, from a binary's DWARF. */
#ifndef CORE_SYMBOLS_LINES_H
#define CORE_SYMBOLS_LINES_H

#include "binary.h"

#define MAX_INLINED 64

struct lines;

/* The strings may be NULL, and last as long as the struct lines. */
struct source_line {
	const char *function; /* mangled; NULL for the one that is not inlined */
	const char *file;
	uint32_t line;
};

/* *@opened is NULL without debug information that can be used. Only -ENOMEM is a failure. */
int lines_open(const struct binary *binary, const struct mapping_owner *owner,
	       const struct elf_file *file, struct lines **opened);
void lines_free(struct lines *lines);

/* Fills in the function at @offset and then those inlined into it. How many, or -ENOMEM. */
int lines_find(struct lines *lines, uint64_t offset, struct source_line found[MAX_INLINED]);

#endif
