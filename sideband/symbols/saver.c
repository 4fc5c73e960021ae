// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "mapped_files.h"

/* A RECORD_SYMBOLS in the making. */
struct saver {
	struct queue *queue;
	const struct binary *binary;
	size_t size;
	_Alignas(8) char body[RECORD_MAX_BODY];
};

static void append(struct saver *saver, const void *fixed, size_t fixed_size, const char *text)
{
	char *at = saver->body + saver->size;
	size_t room = ALIGN8(strlen(text) + 1);

	memcpy(at, fixed, fixed_size);
	strncpy(at + fixed_size, text, room);
	saver->size += fixed_size + room;
}

static void begin(struct saver *saver)
{
	if (!saver->size)
		append(saver, &saver->binary->key, sizeof(saver->binary->key), saver->binary->path);
}

static void flush(struct saver *saver)
{
	if (saver->size)
		emit_record(saver->queue, NULL, RECORD_SYMBOLS, saver->body, saver->size);
	saver->size = 0;
}

static void add_symbol(struct saver *saver, const struct symbol *symbol, const char *name)
{
	const size_t longest = sizeof(struct record_symbol) + ALIGN8(SYMBOL_MAX_NAME + 1);
	struct record_symbol fixed = { symbol->start, symbol->size, symbol->rank };

	if (saver->size + longest > sizeof(saver->body))
		flush(saver);
	begin(saver);
	append(saver, &fixed, sizeof(fixed), name);
}

int unsaved_add(struct unsaved *unsaved, const struct place *place)
{
	if (array_reserve(&unsaved->places, &unsaved->capacity, unsaved->count + 1,
			  sizeof(*unsaved->places)))
		return -ENOMEM;
	unsaved->places[unsaved->count++] = place;
	return 0;
}

/* @available says that the binary's symbols could be read. */
static void unsaved_emit(struct unsaved *unsaved, struct queue *queue, struct table *table,
			 bool available)
{
	struct saver saver;

	if (!unsaved->count)
		return;
	/* It was evicted, and has been read again from a debug file that has come or gone. */
	if (unsaved->nr_symbols != table->count) {
		free(unsaved->saved);
		unsaved->saved = NULL;
		unsaved->nr_symbols = table->count;
	}
	/* Without memory, it is tried again later, or the report names the frames from the file. */
	unsaved->saved = unsaved->saved ?: calloc(table->count + 1, sizeof(*unsaved->saved));
	if (!unsaved->saved)
		return;
	saver.queue = queue;
	saver.binary = unsaved->places[0]->binary;
	saver.size = 0;

	/* Even a record without symbols tells that the file was there. */
	if (available && !unsaved->announced)
		begin(&saver);
	unsaved->announced = true;
	for (size_t i = 0; i < unsaved->count; i++) {
		const struct place *place = unsaved->places[i];
		const struct symbol *symbol = table_find(table, place->offset, place->returns);

		if (!symbol || unsaved->saved[symbol - table->all])
			continue;
		unsaved->saved[symbol - table->all] = true;
		add_symbol(&saver, symbol, table_name(table, symbol));
	}
	unsaved->count = 0;
	flush(&saver);
}

void mapped_file_save(struct mapped_file *file)
{
	struct queue *queue = live_queue(file->files->mon);
	struct contents *contents = file->binary->contents;
	struct jit_map *jit = file->jit;

	if (jit && jit->is_read && !jit->job.pending) {
		unsaved_emit(&file->unsaved, queue, &jit->table, jit->wants_symbols && !jit->error);
		unsaved_release(&file->unsaved);
		table_release(&jit->table);
	} else if (!jit && binary_has(file->binary, PART_SYMBOLS)) {
		unsaved_emit(&file->unsaved, queue, &contents->table, !contents->unavailable);
	}
}

void unsaved_release(struct unsaved *unsaved)
{
	free(unsaved->places);
	free(unsaved->saved);
	*unsaved = (struct unsaved){};
}
