// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "contents.h"
#include "demangle.h"
#include "lines.h"
#include "naming.h"
#include "profile/profile.h"
#include "symbols.h"
#include "util.h"

/* *@name is NULL if there is none. Only a lack of memory is a failure. */
static int find_name(struct symbols *symbols, const struct place *place, const char **name)
{
	struct binary *binary = place->binary;
	struct table *table = &binary->saved;
	const struct symbol *symbol;

	if (binary->key.kind == BINARY_KSYMBOL) {
		*name = binary->path;
		return 0;
	}
	symbol = table_find(table, place->offset, place->returns);
	if (!symbol) {
		if (contents_load(&symbols->binaries, binary, PART_SYMBOLS))
			return -ENOMEM;
		table = &binary->contents->table;
		symbol = table_find(table, place->offset, place->returns);
	}
	*name = symbol ? table_name(table, symbol) : NULL;
	return 0;
}

static int describe(struct symbols *symbols, const struct place *place, struct sbmon_frame *named)
{
	const struct binary *binary = place->binary;
	const char *name = frame_mark(place->offset);
	int error = binary ? find_name(symbols, place, &name) : 0;

	if (error)
		return error;
	named->offset = place->offset;
	named->kernel = place->kernel;
	named->function = name ? demangle(name) : NULL;
	if (name && !named->function)
		return fail_no_memory();
	if (!binary)
		return 0;

	named->binary = binary->path;
	if (name && binary->key.kind == BINARY_KSYMBOL)
		named->binary = strncmp(name, "bpf_", strlen("bpf_")) ? "[kernel]" : "[bpf]";
	named->build_id = binary->build_id.size ? binary->build_id_hex : NULL;
	/* With saved symbols, the recorder had the file and found no name in it either. */
	named->unavailable = !name && binary->contents->unavailable && !binary->has_saved;
	return 0;
}

static int find_lines(struct symbols *symbols, const struct place *place,
		      struct source_line found[MAX_INLINED])
{
	struct binary *binary = place->binary;

	if (!binary || place->kernel)
		return 0;
	if (contents_load(&symbols->binaries, binary, PART_LINES))
		return -ENOMEM;
	if (!binary->contents->lines)
		return 0;
	return lines_find(binary->contents->lines, place->offset - place->returns, found);
}

/* The first borrows its function's name, and those that are inlined own theirs. */
static void free_with_lines(struct sbmon_frame *chain)
{
	for (const struct sbmon_frame *each = chain ? chain->inlined : NULL; each;
	     each = each->inlined)
		free((char *)each->function);
	free(chain);
}

static int add_lines(struct symbols *symbols, struct frame *frame)
{
	struct source_line found[MAX_INLINED];
	int count = find_lines(symbols, &frame->place, found);
	struct sbmon_frame *chain = count < 0 ? NULL : calloc(count ?: 1, sizeof(*chain));

	if (!chain)
		return fail_no_memory();
	chain[0] = *frame->named;
	for (int i = 0; i < count; i++) {
		chain[i] = *frame->named;
		chain[i].file = found[i].file;
		chain[i].line = found[i].line;
		if (!i)
			continue;
		chain[i - 1].inlined = &chain[i];
		chain[i].function = found[i].function ? demangle(found[i].function) : NULL;
		if (found[i].function && !chain[i].function) {
			free_with_lines(chain);
			return fail_no_memory();
		}
	}
	frame->with_lines = chain;
	return 0;
}

int frame_name(struct symbols *symbols, struct frame *frame, bool with_lines,
	       const struct sbmon_frame **named)
{
	int error = 0;

	frame->named = frame->named ?: calloc(1, sizeof(*frame->named));
	if (!frame->named)
		return fail_no_memory();
	/* The dump's symbols may have come since the last try. */
	if (!frame->named->function)
		error = describe(symbols, &frame->place, frame->named);
	if (!error && with_lines && !frame->with_lines)
		error = add_lines(symbols, frame);
	if (frame->with_lines) {
		frame->with_lines->function = frame->named->function;
		frame->with_lines->unavailable = frame->named->unavailable;
	}
	*named = with_lines ? frame->with_lines : frame->named;
	return error;
}

void frame_forget_names(struct frame *frame)
{
	free_with_lines(frame->with_lines);
	if (frame->named)
		free((char *)frame->named->function);
	free(frame->named);
}
