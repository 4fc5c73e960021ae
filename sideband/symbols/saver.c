// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "live/feature.h"
#include "saver.h"
#include "util.h"

static void note_append(struct saver *saver, const void *fixed, size_t fixed_size, const char *text)
{
	char *at = saver->body + saver->size;
	size_t room = ALIGN8(strlen(text) + 1);

	memcpy(at, fixed, fixed_size);
	strncpy(at + fixed_size, text, room);
	saver->size += fixed_size + room;
}

static void note_send(struct saver *saver)
{
	if (saver->size)
		live_note(saver->mon, NULL, RECORD_SYMBOLS, saver->body, saver->size);
	saver->size = 0;
}

static void note_open(struct saver *saver, struct origin *origin)
{
	if (!saver->size)
		note_append(saver, &origin->binary->key, sizeof(struct record_binary),
			    origin->binary->path);
	origin->announced = true;
}

void saver_save(struct saver *saver, struct origin *origin)
{
	const size_t longest = sizeof(struct record_symbol) + ALIGN8(SYMBOL_MAX_NAME + 1);
	struct table *table = &origin->load.table;

	/* Even a record without symbols tells that the file was there. */
	if (origin->nr_waiting && !origin->announced && !origin->load.error)
		note_open(saver, origin);
	for (size_t i = 0; i < origin->nr_waiting; i++) {
		const struct place *place = origin->waiting[i];
		struct symbol *symbol = table_find(table, place->offset, place->returns);
		struct record_symbol note;

		if (!symbol || symbol->saved)
			continue;
		symbol->saved = true;
		if (saver->size + longest > sizeof(saver->body))
			note_send(saver);
		note_open(saver, origin);
		note = (struct record_symbol){ symbol->start, symbol->size, symbol->rank };
		note_append(saver, &note, sizeof(note), table_name(table, symbol));
	}
	origin->nr_waiting = 0;
	note_send(saver);
}
