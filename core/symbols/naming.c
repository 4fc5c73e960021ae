// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "demangle.h"
#include "lines.h"
#include "load.h"
#include "naming.h"
#include "profile/profile.h"
#include "symbols.h"
#include "util.h"

/* perf leaves a JIT's names in /tmp, where anyone can write. */
static int load_left_map(struct table *table, const char *path)
{
	struct stat status;
	int fd = open_regular(AT_FDCWD, path, O_NOFOLLOW, &status), error = -EPERM;

	if (fd < 0)
		return fd;
	if (!status.st_uid || status.st_uid == geteuid())
		error = load_jit_symbols(table, fd);
	close(fd);
	return error;
}

static int load(const struct symbols *symbols, const struct binary *binary, struct table *table)
{
	const struct search *search = binary->search;

	switch (binary->key.kind) {
	case BINARY_KERNEL:
		return load_kernel_symbols(table, search,
					   search->proc_fd < 0 ? &symbols->image : NULL);
	case BINARY_JIT:
		if (binary->pinned_fd >= 0)
			return load_jit_symbols(table, binary->pinned_fd);
		return symbols->foreign ? load_left_map(table, binary->path) : -ENOENT;
	default:
		return load_elf_symbols(table, binary, &binary->owner);
	}
}

/* NULL if out of memory. */
static struct table *loaded_table(struct symbols *symbols, struct binary *binary)
{
	struct contents *contents = binaries_contents(&symbols->binaries, binary);

	if (contents && !contents->has_table) {
		int error = load(symbols, binary, &contents->table);

		if (error == -ENOMEM)
			return NULL;
		contents->has_table = true;
		contents->unavailable = error;
	}
	return contents ? &contents->table : NULL;
}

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
		table = loaded_table(symbols, binary);
		if (!table)
			return fail_no_memory();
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
	struct contents *contents;

	if (!place->binary || place->kernel)
		return 0;
	contents = binaries_contents(&symbols->binaries, place->binary);
	if (!contents || (!contents->has_lines && lines_open(place->binary, &contents->lines)))
		return fail_no_memory();
	contents->has_lines = true;
	if (!contents->lines)
		return 0;
	return lines_find(contents->lines, place->offset - place->returns, found);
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
