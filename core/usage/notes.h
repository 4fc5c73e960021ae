/* SPDX-License-Identifier: GPL-2.0-only */
/* One measurement is any number of the first three notes, and then NOTE_USAGE_DONE. */
#ifndef CORE_USAGE_NOTES_H
#define CORE_USAGE_NOTES_H

#include "note.h"

enum {
	NOTE_USAGE_READINGS = NOTE_KIND(NOTE_FAMILY_USAGE, 1), /* an array, by rising id */
	NOTE_USAGE_HOLDERS = NOTE_KIND(NOTE_FAMILY_USAGE, 2),  /* an array */
	NOTE_USAGE_ATTACHMENT = NOTE_KIND(NOTE_FAMILY_USAGE, 3),
	NOTE_USAGE_DONE = NOTE_KIND(NOTE_FAMILY_USAGE, 4),
};

struct note_usage_reading {
	__u32 id;
	__u32 bytes;
	__u64 runs, run_ns;
	__u64 map_bytes;
};

struct note_usage_holder {
	__u32 id;
	__s32 pid;
	char comm[16];
};

struct note_usage_attachment {
	__u32 id;
	char strings[]; /* two: the kind and the target */
};

#define NOTE_USAGE_SURVEYED 1 /* its holders and attachments replace the earlier ones */

struct note_usage_done {
	__u64 flags;
	__u64 read_at; /* the time of the readings */
	__u64 map_bytes;
};

#endif
